import { describe, expect, it } from 'vitest';
import { isFound } from '../../bench/findings/faults';
import { findingsOf, keepPoints, readJob } from '../../bench/findings/job';
import { EXPECTED_FAULTS } from '../../bench/findings/recorded';
import { DEMO, fixture } from '../support/corpus';

describe.each(EXPECTED_FAULTS)('the job $name', (truth) => {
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
