import { expect, it } from 'vitest';
import { describeProgress } from './summary';

const job = (state, lastStep, stepLimit = null, secondsLeft = null) => ({ state, lastStep, stepLimit, secondsLeft });

it('says how the jobs are going, the running ones first', () => {
  expect(describeProgress([job('finished', 999, 1000), job('running', 419, 1000, 1510)])).toBe(
    '1 running at step 419 of 1,000, about 25 min left. 1 finished at step 999.',
  );
  expect(describeProgress([job('stopped', 419, 1000, 1510)])).toBe('Ended at step 419 of 1,000.');
  expect(describeProgress([job('stopped', 5), job('stopped', 9), job('stopped', null)])).toBe(
    'All ended between steps 5 and 9.',
  );
});
