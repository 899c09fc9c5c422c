import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findAll, findingsOf, groupOf, keepPoints } from '../../bench/findings/job';
import { Random } from '../../bench/findings/random';
import { findFindings } from '../../src/analysis/findings/find';

/** `tags` gives each value from the rank, the step and a factor of noise around 1. */
function jobOf(ranks, tags, steps = 400) {
  const random = new Random(7);
  const x = Float64Array.from({ length: steps }, (_, step) => step);
  const pointsOf = (rank, valueAt) => ({
    x,
    y: Float32Array.from(x, (step) => valueAt(rank, step, random.factor(0.2))),
  });
  return Array.from({ length: ranks }, (_, rank) =>
    Object.fromEntries(Object.entries(tags).map(([tag, valueAt]) => [tag, pointsOf(rank, valueAt)])),
  );
}

const messages = (job, overrides) => findingsOf(job, overrides).map(({ message }) => message);
const verdicts = (job, overrides) => findingsOf(job, overrides).map(({ kind, ranks, step }) => [kind, ranks, step]);
const near = (step) => expect.toSatisfy((found) => Math.abs(found - step) <= 10);
const steady = (rank, step, noise) => noise;
const slowWhen = (isSlow) => (rank, step, noise) => noise * (isSlow(rank, step) ? 3 : 1);
const nanWhen = (isNaN) => (rank, step, noise) => (isNaN(rank, step) ? NaN : noise);
const norm = (step) => 10 + Math.sqrt(step + 1) / 7;

describe('slow ranks', () => {
  it('of one machine are one finding', () => {
    const job = jobOf(32, { time: slowWhen((rank, step) => rank >> 3 === 1 && step >= 200) });
    expect(messages(job)).toEqual([
      expect.stringMatching(/^gpu_\d+, gpu_\d+, gpu_\d+ and 5 more: time is .* step 200\.$/),
    ]);
  });

  it('are each named when the straggler moves', () => {
    const job = jobOf(4, { time: slowWhen((rank, step) => rank > 1 && rank === Math.floor(step / 100)) });
    expect(verdicts(job)).toEqual([
      ['outlier', [2], near(200)],
      ['outlier', [3], near(300)],
    ]);
  });

  it('are found when they are two of four', () => {
    const job = jobOf(4, { time: slowWhen((rank, step) => rank % 2 === 0 && step >= 150) });
    expect(verdicts(job)).toEqual([['outlier', [0, 2], near(150)]]);
  });

  it('are found by their short waits alone', () => {
    const job = jobOf(8, { wait: slowWhen((rank, step) => rank !== 5 && step >= 180) });
    expect(verdicts(job)).toEqual([['outlier', [5], near(180)]]);
  });

  it('are found among pipeline stages, which are no finding themselves', () => {
    const stages = (onset) => (rank, step, noise) => noise * [1, 2, 3, 5][rank] * (rank === 1 && step >= onset ? 3 : 1);
    expect(verdicts(jobOf(4, { time: stages(Infinity) }))).toEqual([]);
    expect(verdicts(jobOf(4, { time: stages(250) }))).toEqual([['outlier', [1], near(250)]]);
  });

  it('are found when no two ranks log the same step', () => {
    const job = jobOf(4, { time: slowWhen((rank, step) => rank === 3 && step >= 900) }, 1600);
    expect(verdicts(keepPoints(job, (step, rank) => step % 4 === rank))).toEqual([['outlier', [3], near(900)]]);
  });

  it('come after any finding with an onset if they were always slow', () => {
    const job = jobOf(8, { a: slowWhen((rank) => rank === 1), b: slowWhen((rank, step) => rank === 6 && step >= 300) });
    expect(verdicts(job)).toEqual([
      ['outlier', [6], near(300)],
      ['outlier', [1], 0],
    ]);
  });

  it('are not a rank 0 that holds more of a jittery gauge, or a rank with harder data', () => {
    expect(verdicts(jobOf(4, { memory: (rank, step, noise) => (rank === 0 ? 3 : 1) * noise ** 0.15 }))).toEqual([]);
    const loss = (rank, step, noise) => (rank === 2 ? 3 : 1) * Math.exp(-step / 280) * noise;
    expect(verdicts(jobOf(4, { loss }))).toEqual([]);
  });

  it('are not blamed in a pair', () => {
    const job = jobOf(2, { time: slowWhen((rank, step) => rank === 1 && step >= 200) });
    expect(findingsOf(job)).toMatchObject([{ ranks: [], message: expect.stringMatching(/^The two ranks differ/) }]);
  });
});

it('seldom takes lines that wander, each its own way, for a fault', () => {
  const random = new Random(1);
  const flagged = Array.from({ length: 300 }).filter(() => {
    const positions = [0, 0, 0];
    return findingsOf(jobOf(3, { reward: (rank) => (positions[rank] += random.normal()) })).length > 0;
  });
  expect(flagged.length).toBeLessThanOrEqual(2);
});

it('finds a loss that turns upward while the others fall, but not one that levels off', () => {
  const lossWith = (slope) => (rank, step, noise) =>
    noise * Math.exp(rank === 2 && step > 200 ? -2 + slope * (step - 200) : -step / 100);
  expect(findingsOf(jobOf(4, { loss: lossWith(0.005) }))).toMatchObject([{ kind: 'drift', ranks: [2] }]);
  expect(verdicts(jobOf(4, { loss: lossWith(0) }))).toEqual([]);
});

describe('memory', () => {
  it.each([
    ['is higher on rank 0', (rank) => (rank === 0 ? 900.5 : 280.5)],
    ['steps up once on rank 0', (rank, step) => (rank === 0 && step >= 200 ? 400.5 : 280.5)],
  ])('that %s is no finding', (_, memory) => expect(verdicts(jobOf(4, { memory }))).toEqual([]));

  it('that grows alike from unlike sizes is a leak of the whole job', () => {
    expect(verdicts(jobOf(4, { memory: (rank, step) => (rank === 0 ? 900.5 : 280.5) + step / 4 }))).toEqual([
      ['leak', [], 0],
    ]);
  });

  it('that leaks is found on the middle one of unlike ranks, before the end that it leads to', () => {
    const job = jobOf(3, { memory: (rank, step) => 200 * (rank + 1) + (rank === 1 ? Math.max(0, step - 100) / 3 : 0) });
    expect(verdicts(keepPoints(job, (step, rank) => rank !== 1 || step < 350))).toEqual([
      ['drift', [1], near(100)],
      ['ends-early', [1], 349],
    ]);
  });
});

describe('values that replicas compute alike', () => {
  const drifting = (rank, step) => norm(step) + (step >= 150 ? rank * (step - 149) * 1e-4 : 0);

  it.each([2, 4])('may part on all %i ranks, which blames none', (ranks) => {
    expect(verdicts(jobOf(ranks, { norm: drifting }))).toEqual([['drift', [], 150]]);
  });

  it('may be constant, until one rank leaves them for good', () => {
    const leaving = (rank, step) => 12.5 + (rank === 2 && step >= 150 ? (step - 149) * 5e-5 : 0);
    expect(verdicts(jobOf(4, { norm: leaving }))).toEqual([['drift', [2], 150]]);
  });

  it('may differ by rounding', () => {
    expect(verdicts(jobOf(4, { norm: (rank, step) => norm(step) * (1 + (rank === 2 ? 2e-7 : 0)) }))).toEqual([]);
  });
});

describe('a spike', () => {
  const spiking = (at, height) => (rank, step, noise) => (rank === 1 && at.includes(step) ? height : noise);

  it('of one step is found among 60,000', () => {
    expect(verdicts(jobOf(4, { loss: spiking([41_234], 30) }, 60_000))).toEqual([['spike', [1], 41_234]]);
  });

  it('is found when the other ranks follow it', () => {
    const loss = (rank, step, noise) => noise * (rank === 1 && step === 220 ? 100 : step > 220 && step < 224 ? 25 : 1);
    expect(verdicts(jobOf(4, { loss }))).toEqual([['spike', [1], 220]]);
  });

  it('is not a checkpoint that one rank saves twice, or at the end', () => {
    const rising = (rank, step) => norm(step);
    for (const at of [[199, 399], [160, 320], [399]]) {
      expect(verdicts(jobOf(4, { time: spiking(at, 250), rising }))).toEqual([]);
    }
    expect(verdicts(jobOf(4, { time: spiking([160], 250), rising }))).toEqual([['spike', [1], 160]]);
  });

  it('is not the only pause of a short log', () => {
    expect(verdicts(jobOf(3, { time: spiking([61], 30) }, 100))).toEqual([]);
  });

  it('is the job’s if all ranks share it', () => {
    expect(verdicts(jobOf(4, { loss: (rank, step, noise) => (step === 222 ? 50 : 1) * noise }))).toEqual([
      ['loss-spike', [], 222],
    ]);
  });

  it('is no finding if it is a habit, or if the others waited for it', () => {
    expect(verdicts(jobOf(4, { time: spiking([50, 100, 150, 200, 250, 300], 50) }))).toEqual([]);
    const wait = (rank, step, noise) => noise + (rank !== 1 && step === 222 ? 49 : 0);
    expect(verdicts(jobOf(4, { time: spiking([222], 50), wait }))).toEqual([]);
  });
});

describe('a non-finite value', () => {
  it('is found in a lone run', () => {
    expect(messages(jobOf(1, { loss: nanWhen((_, step) => step >= 9) }))).toEqual([
      'gpu_0: loss becomes NaN at step 9.',
    ]);
  });

  it('blames no rank where none is first', () => {
    const job = jobOf(4, { loss: nanWhen((_, step) => step >= 260) });
    expect(findingsOf(job)).toMatchObject([{ ranks: [], message: 'loss becomes NaN on all 4 ranks at step 260.' }]);
  });

  it('names one of two ranks, and one that recovers', () => {
    const spreading = nanWhen((rank, step) => step >= 261 - rank);
    expect(verdicts(jobOf(2, { loss: spreading }))).toEqual([['non-finite', [1], 260]]);
    const passing = nanWhen((rank, step) => rank === 2 && step === 77);
    expect(messages(jobOf(4, { loss: passing }))).toEqual(['gpu_2: loss is NaN at step 77, then recovers.']);
  });

  it.each([
    ['throughout', nanWhen(() => true)],
    ['at first', nanWhen((_, step) => step < 20)],
    ['now and then, the last step included', nanWhen((_, step) => step % 50 === 49)],
    ['where the loss scale overflows', (rank, step, noise) => (step === 200 ? Infinity : noise)],
  ])('is no finding in a metric that is undefined %s', (_, metric) => {
    for (const ranks of [1, 4]) expect(verdicts(jobOf(ranks, { metric }))).toEqual([]);
  });

  it('is found when it lasts, in a metric that also lapses', () => {
    const job = jobOf(4, { norm: nanWhen((_, step) => step % 70 === 5 || step >= 300) });
    expect(verdicts(job)).toEqual([['non-finite', [], 300]]);
  });
});

describe('an early end', () => {
  const job = keepPoints(jobOf(4, { time: steady }), (step, rank) => rank !== 3 || step < 310);

  it('is stated as a fact about the log', () => {
    expect(messages(job)).toEqual(['gpu_3: the log ends at step 309, while the others go on to step 399.']);
    expect(verdicts(job.slice(2))).toEqual([['ends-early', [1], 309]]);
  });

  it('may come before the first scalar, unless most ranks write none', () => {
    const whole = jobOf(4, { time: steady });
    const without = (...ranks) => whole.map((tags, rank) => (ranks.includes(rank) ? {} : tags));
    expect(messages(without(2))).toEqual([
      'gpu_2: the log ends before any scalar, while the others go on to step 399.',
    ]);
    expect(verdicts(without(2), { recordCountOf: () => 400 })).toEqual([]);
    expect(verdicts(without(2), { now: 420, lastWallTimeOf: () => 300 })).toEqual([]);
    for (const silent of [[0], [1, 2], [1, 2, 3]]) expect(verdicts(without(...silent))).toEqual([]);
  });

  it('has minutes of grace while the job is live', () => {
    expect(verdicts(job, { now: 420 })).toEqual([]);
    expect(verdicts(job, { now: 420, lastWallTimeOf: (member) => (member === 3 ? -600 : 399) })).toHaveLength(1);
  });

  it('is not a tag that stops, a worker with its own pace, or a shorter run', () => {
    const whole = jobOf(4, { other: steady });
    expect(verdicts(job.map((tags, rank) => ({ ...tags, ...whole[rank] })))).toEqual([]);
    const paced = keepPoints(whole, (step, rank) => step < [400, 390, 380, 250][rank]);
    expect(verdicts(paced, { lastWallTimeOf: () => 1000 })).toEqual([]);
    expect(verdicts(job, { areRanks: false })).toEqual([]);
  });
});

describe('a missing rank', () => {
  const only = (...kept) =>
    jobOf(25, { time: steady }, 20).map((tags, rank) => (kept.includes(rank) ? tags : undefined));

  it('is a gap in the numbers', () => {
    expect(messages(only(0, 1, 3))).toEqual(['Rank 2 has no log, though ranks run from 0 to 3.']);
  });

  it('is not one that was left out, or one of those that never log', () => {
    expect(verdicts(only(0, 1, 3), { otherRanks: [2] })).toEqual([]);
    expect(verdicts(only(0, 1, 3), { areRanks: false })).toEqual([]);
    for (const kept of [
      [0, 2, 4],
      [0, 8, 16, 24],
      [0, 7],
      [1, 2, 3],
    ])
      expect(verdicts(only(...kept))).toEqual([]);
  });
});

it('works in slices', () => {
  expect([...findFindings([groupOf(jobOf(8, { time: steady }, 60_000))])].length).toBeGreaterThan(3);
});

it('gives well-formed findings for any values at any steps', () => {
  const value = fc.oneof(fc.float(), fc.constantFrom(0, 1, NaN));
  const stretch = fc.record({ gap: fc.nat(3), value, length: fc.nat(60) });
  const points = fc.array(stretch, { maxLength: 6 }).map((stretches) => {
    const flat = stretches.flatMap((one) => Array(one.length).fill(one));
    let step = 0;
    return { x: Float64Array.from(flat, ({ gap }) => (step += gap)), y: Float32Array.from(flat, (one) => one.value) };
  });
  fc.assert(
    fc.property(fc.array(fc.record({ a: points, b: points }), { maxLength: 5 }), (job) => {
      for (const { step, message, ranks, view } of findAll([groupOf(job)])) {
        expect([step, ...(view.steps ?? [])].every(Number.isFinite)).toBe(true);
        expect(ranks.every((rank) => rank in job)).toBe(true);
        expect(message).not.toMatch(/undefined|Infinity|NaN[x%]|(step|to|against) NaN|' NaN/);
      }
    }),
  );
});
