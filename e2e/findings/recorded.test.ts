import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { DEMO, fixture } from '../support/corpus';
import { isFound } from './faults';
import { findingsOf, keepPoints, readJob } from './job';

const EXPECTED = {
  'slow-data': { kind: 'outlier', tolerance: 20 },
  nan: { kind: 'non-finite', tolerance: 0 },
  spike: { kind: 'spike', tolerance: 0 },
  drift: { kind: 'drift', tolerance: 10 },
  leak: { kind: 'drift', tolerance: 120 },
  'ends-early': { kind: 'ends-early', tolerance: 1 },
};

const FAULTY = readFileSync(fixture('ranks/truth.tsv'), 'utf8')
  .trim()
  .split('\n')
  .slice(1)
  .map((row) => row.split('\t'))
  .filter(([, fault]) => fault !== 'none')
  .map(([name, fault, rank, step]) => ({ name, ...EXPECTED[fault], rank: Number(rank), step: Number(step) }));

describe.each(FAULTY)('the job $name', (truth) => {
  const job = readJob(fixture(`ranks/${truth.name}`));

  it('has one finding, which blames the right rank', () => {
    const findings = findingsOf(job);
    expect(findings).toHaveLength(1);
    expect(isFound(findings, truth), findings[0].message).toBe(true);
  });

  it('has the same with any two other ranks', () => {
    const others = job.filter((_, rank) => rank !== truth.rank);
    others.forEach((other, index) => {
      const findings = findingsOf([other, job[truth.rank], others[(index + 1) % others.length]]);
      expect(isFound(findings, { ...truth, rank: 1 }), JSON.stringify(findings)).toBe(true);
    });
  });

  it('has the same when every second step is logged, and when it is cut short', () => {
    const thinned = keepPoints(job, (step) => step % 2 === 0);
    expect(isFound(findingsOf(thinned), { ...truth, tolerance: truth.tolerance * 2 })).toBe(true);
    expect(isFound(findingsOf(keepPoints(job, (step) => step < truth.step + 80)), truth)).toBe(true);
  });

  it('has none before the fault', () => {
    expect(findingsOf(keepPoints(job, (step) => step < truth.step))).toEqual([]);
  });
});

it.each(['ranks/healthy-4', 'ranks/healthy-8', 'written/melissa-tf'])('finds nothing in %s', (name) => {
  const job = readJob(fixture(name));
  expect(job.length).toBeGreaterThan(3);
  expect(findingsOf(job)).toEqual([]);
  job.forEach((_, left) => expect(findingsOf(job.filter((_, rank) => rank !== left))).toEqual([]));
});

it("names the demo's slow rank, with its short waits as further evidence", () => {
  expect(findingsOf(readJob(DEMO))).toMatchObject([
    { tags: ['get_time', 'sync_time'], message: "gpu_2: get_time is 8x the other ranks' from step 450." },
  ]);
});
