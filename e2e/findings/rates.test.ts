import { expect, it } from 'vitest';
import { runTrials } from '../../bench/findings/trials';

const JOBS = 60;

it.each(['recorded', 'generated'])(
  'finds most half-size faults in %s jobs, and leaves healthy ones alone',
  (source) => {
    const { healthy, spike, 'slow from the start': slowFromStart, ...clear } = runTrials(source, 5000, JOBS);
    expect(healthy.length).toBeLessThanOrEqual(1);
    for (const [fault, missed] of Object.entries(clear)) expect(missed.length / JOBS, fault).toBeLessThan(0.1);
    // Some of these lie within the noise, or on a rank with a role of its own.
    expect(spike.length / JOBS).toBeLessThan(0.17);
    expect(slowFromStart.length / JOBS).toBeLessThan(0.4);
  },
);

it('finds each fault with an onset among 512 ranks', () => {
  expect(runTrials('512 ranks', 5000, 1)).toMatchObject({ healthy: [], slow: [], leak: [], drift: [], nan: [] });
});
