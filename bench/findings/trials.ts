import { DEMO, fixture } from '../../e2e/support/corpus';
import { isNote } from '../../src/analysis/findings/finding';
import { type FaultName, FAULTS, injectFault, isFound } from './faults';
import { generateJob, withRaggedEnds } from './generate';
import { findingsOf, type Job, keepPoints, readJob } from './job';
import { Random } from './random';

const recorded = (name: string) => readJob(fixture(`ranks/${name}`));
const without = (job: Job, faulty: number) => job.filter((_, rank) => rank !== faulty);

/** The healthy jobs, and what is healthy in the others. */
const RECORDED = [
  recorded('healthy-4'),
  recorded('healthy-8'),
  without(recorded('slow-data'), 5),
  without(recorded('spike'), 1),
  without(recorded('drift'), 2),
  without(recorded('leak'), 0),
  keepPoints(recorded('nan'), (step) => step < 260),
  keepPoints(recorded('ends-early'), (step) => step < 310),
  keepPoints(readJob(DEMO), (step) => step < 450),
];

/** Three or more ranks of a recorded healthy job, perhaps cut short or logged less often. */
function recordedJob(random: Random): Job {
  const job = [...random.pick(RECORDED)];
  for (let spare = random.below(job.length - 2); spare > 0; spare--) job.splice(random.below(job.length), 1);
  const [stride, end] = [random.pick([1, 1, 1, 2, 4]), random.pick([450, 450, 300, 240])];
  return keepPoints(job, (step) => step % stride === 0 && step < end);
}

export const SOURCES = {
  generated: (random: Random) => generateJob(random),
  recorded: recordedJob,
  '512 ranks': (random: Random) => generateJob(random, 512),
};

export type Outcome = FaultName | 'healthy';

/** For each fault, the seeds on which it was not found; for `healthy`, those that had any finding. */
export function runTrials(source: keyof typeof SOURCES, firstSeed: number, count: number): Record<Outcome, number[]> {
  const faults = Object.keys(FAULTS) as FaultName[];
  const wrong = Object.fromEntries(['healthy', ...faults].map((name) => [name, []])) as Record<Outcome, number[]>;
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const random = new Random(seed);
    const healthy = SOURCES[source](random);
    if (findingsOf(seed % 3 === 0 ? withRaggedEnds(healthy, random) : healthy).some(({ kind }) => !isNote(kind)))
      wrong.healthy.push(seed);
    for (const name of faults) {
      const { job, truth } = injectFault(healthy, name, random);
      if (!isFound(findingsOf(job), truth)) wrong[name].push(seed);
    }
  }
  return wrong;
}
