import { describe, expect, it } from 'vitest';
import { Random } from '../../bench/findings/random';
import { findOnce } from '../../src/engine/findings/search';
import { scalarLog, span, START_TIME } from '../../src/format/testing/write-log';
import { joinBytes } from '../../src/format/bytes';
import { loaded, MemoryLogdir } from '../../src/engine/testing/memory-logdir';

/** `tags` gives each value from the step and a factor of noise around 1. */
function logOf(tags, { seed = 1, steps = span(0, 400), secondsOf = () => 1 } = {}) {
  const random = new Random(seed);
  const noisy = Object.fromEntries(
    Object.entries(tags).map(([tag, valueAt]) => [tag, (step, index) => valueAt(step, random.factor(0.03), index)]),
  );
  let now = START_TIME;
  return joinBytes(
    steps.map((step, index) => {
      const atIndex = Object.fromEntries(
        Object.entries(noisy).map(([tag, valueAt]) => [tag, () => valueAt(step, index)]),
      );
      return scalarLog([step], atIndex, (now += secondsOf(step) * random.factor(0.02)));
    }),
  );
}

const findIn = async (files, grouping) => findOnce((await loaded(new MemoryLogdir(files))).dataset, grouping);
const messagesOf = async (tags, options) =>
  (await findIn({ 'run/tfevents': logOf(tags, options) })).map(({ message }) => message);
const falling = (step, noise) => (1 + 3 * Math.exp(-step / 40)) * noise;
const within = (from, to) => (step) => step >= from && step <= to;
const isCorrupt = within(250, 253);
const spiking = (step, noise) => falling(step, noise) * (isCorrupt(step) ? 50 : 1);

describe('a loss spike', () => {
  it('lists what moved with it, the earliest first, and no schedule or counter', async () => {
    const log = logOf({
      loss: spiking,
      grad_norm: (step, noise) => noise * (isCorrupt(step) ? 90 : 1),
      input_max: (step, noise) => noise * (within(247, 253)(step) ? 30 : 1),
      lr: (step) => 1 + Math.cos((Math.PI * step) / 400),
      epoch: (step) => Math.floor(step / 250),
      steady: (_, noise) => noise,
    });
    expect(await findIn({ 'run/tfevents': log })).toMatchObject([
      {
        kind: 'loss-spike',
        ranks: [],
        step: 250,
        endStep: 254,
        tags: ['loss', 'input_max', 'grad_norm'],
        moved: [{ step: 247 }, { step: 250 }],
      },
    ]);
  });

  it('that leaves the loss high is still a spike, and one that it never comes down from is divergence', async () => {
    const after = (factor) => (step, noise) => spiking(step, noise) * (step > 253 ? factor : 1);
    expect(await messagesOf({ loss: after(2) })).toEqual([
      expect.stringMatching(/^run: loss leaps .* 250, and stays high\.$/),
    ]);
    expect(await messagesOf({ loss: after(50) })).toEqual([expect.stringMatching(/turns upward at about step 250/)]);
  });

  it('names its run among runs that the user grouped', async () => {
    const files = Object.fromEntries(
      [0, 1, 2].map((seed) => [`a/seed_${seed}/tfevents`, logOf({ loss: seed === 1 ? spiking : falling }, { seed })]),
    );
    expect(await findIn(files, { by: 'folder' })).toMatchObject([{ kind: 'loss-spike', runs: ['0:a/seed_1'] }]);
  });
});

describe('a slowdown', () => {
  const secondsOf = (step) => (within(200, 299)(step) ? 3 : 1);

  it('is found in wall times alone', async () => {
    expect(await findIn({ 'run/tfevents': logOf({ m0: falling }, { secondsOf }) })).toMatchObject([
      { kind: 'slowdown', step: 200, endStep: 299, view: { isInWallTimes: true } },
    ]);
  });

  it('is found when it comes by degrees', async () => {
    const found = await messagesOf({ loss: falling }, { secondsOf: (step) => 1 + Math.max(0, step - 100) / 200 });
    expect(found).toEqual([expect.stringMatching(/slows by degrees/)]);
  });

  it.each([
    ['batch_size', (step) => 32 * secondsOf(step)],
    ['tokens_per_sec', (_, noise) => 1000 * noise],
    ['tokens_seen', (step) => 100 * (step + 2 * Math.min(100, Math.max(0, step - 199)))],
  ])('is none where %s shows that steps do more', async (tag, valueAt) => {
    expect(await messagesOf({ loss: falling, [tag]: valueAt }, { secondsOf })).toEqual([]);
  });

  it('that one rank causes is that rank’s finding, with the wait and the cost', async () => {
    const rankLog = (rank) => {
      const extra = (isSlow) => (step, noise) => noise * (0.1 + (isSlow ? secondsOf(step) - 1 : 0));
      return logOf({ 'time/data': extra(rank === 2), 'time/backward': extra(rank !== 2) }, { seed: rank, secondsOf });
    };
    const found = await findIn(Object.fromEntries(span(0, 4).map((rank) => [`rank_${rank}/tfevents`, rankLog(rank)])));
    expect(found.map(({ message }) => message)).toEqual([
      "rank_2: time/data is 21x the other ranks' in steps 200 to 299. The others wait for it in time/backward, which makes the job 3x slower.",
    ]);
  });
});

it('names a slow host by the names of the files', async () => {
  const files = span(0, 12).map((rank) => {
    const compute = (step, noise) => noise ** 0.2 * (rank >> 2 === 1 && step >= 100 ? 1.3 : 1);
    return [
      `rank_${rank}/events.out.tfevents.1700000000.node${rank >> 2}.${rank}.0`,
      logOf({ compute }, { seed: rank, steps: span(0, 200) }),
    ];
  });
  expect(await findIn(Object.fromEntries(files))).toMatchObject([
    { kind: 'outlier', ranks: [4, 5, 6, 7], hosts: ['node1'] },
  ]);
});

it('takes a rising loss in a validation folder for overfitting, not divergence', async () => {
  const files = {
    'fit/train/tfevents': logOf({ epoch_loss: (step) => 3 * Math.exp(-step / 100) }),
    'fit/validation/tfevents': logOf({ epoch_loss: (step) => 1 + Math.abs(step - 100) / 50 }),
  };
  expect(await findIn(files)).toMatchObject([{ kind: 'overfits', group: 'fit/validation', step: 100 }]);
});

describe('a NaN', () => {
  it('at the first step, after which the loss is frozen, is a finding', async () => {
    const frozen = (step) => (step === 0 ? NaN : 9.7);
    expect(await messagesOf({ 'lm loss': frozen })).toEqual(['run: lm loss is NaN at step 0, and then frozen at 9.7.']);
    expect(await messagesOf({ loss: falling, best_accuracy: frozen })).toEqual([]);
  });

  it('is found in a short pass of a counter that restarts each epoch', async () => {
    const steps = [...span(0, 100), ...span(0, 100), ...span(0, 40)];
    const loss = (_, noise, index) => (index >= 230 ? NaN : noise);
    expect(await messagesOf({ loss }, { steps })).toEqual(['run: loss becomes NaN at step 30 of pass 3.']);
  });
});
