import { expect, it } from 'vitest';
import { JOB_FAULTS, TRAPS, wrongSeeds } from '../../bench/findings/scenarios';

const [SEED, JOBS] = [5000, 12];

it.each(Object.entries(TRAPS))('raises no alarm in a healthy job: %s', (_, trap) => {
  expect(wrongSeeds(trap, SEED, JOBS)).toEqual([]);
});

it.each(Object.entries(JOB_FAULTS))('finds, in most styles and sizes, just the fault: %s', (_, fault) => {
  expect(wrongSeeds(fault, SEED, JOBS).length).toBeLessThanOrEqual(JOBS / 4);
});
