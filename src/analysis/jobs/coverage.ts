import type { RunGroup } from '../../model/grouping';
import type { JobEntry } from '../../model/jobs';
import { plural } from '../format-number';
import type { JobStatus } from './status';

/** What the search for findings had to go on. Silence about a log that is too short is no all-clear. */
export interface Coverage {
  /** Groups of several runs, by whether their logs were long enough to be compared. */
  compared: RunGroup[];
  uncompared: RunGroup[];
  /** How many jobs were long enough to be set against their own past, and how many were not. */
  judged: number;
  unjudged: number;
}

const LEAST_POINTS_TO_COMPARE = 15;
const LEAST_POINTS_TO_JUDGE = 30;

export function coverageOf(
  groups: readonly RunGroup[],
  entries: readonly JobEntry[],
  jobs: readonly JobStatus[],
): Coverage {
  const pointsOfJob = new Map(jobs.map(({ id, points }) => [id, points]));
  const points = new Map(
    entries.flatMap(({ id, stages }) => stages.flat().map((run) => [run, pointsOfJob.get(id) ?? 0])),
  );
  const isLongEnough = ({ runs }: RunGroup): boolean =>
    runs.filter((run) => (points.get(run) ?? 0) >= LEAST_POINTS_TO_COMPARE).length > 1;
  const several = groups.filter(({ runs }) => runs.length > 1);
  const judged = jobs.filter((job) => job.points >= LEAST_POINTS_TO_JUDGE).length;
  return {
    compared: several.filter(isLongEnough),
    uncompared: several.filter((group) => !isLongEnough(group)),
    judged,
    unjudged: jobs.length - judged,
  };
}

const nounOf = (groups: readonly RunGroup[]): string => (groups.every(({ areRanks }) => areRanks) ? 'rank' : 'run');

/** Empty where every group was compared. */
export function caveatOn({ compared, uncompared }: Coverage): string {
  if (uncompared.length === 0) return '';
  const which = compared.length === 0 ? 'The logs are' : `The logs of ${plural(uncompared.length, 'group')} are`;
  return `${which} too short to compare ${nounOf(uncompared)}s: that takes ${LEAST_POINTS_TO_COMPARE} points of a tag.`;
}

/** For where nothing was found: what was looked for, and what could not be. */
export function allClearOf(coverage: Coverage): string {
  const { compared, uncompared, judged, unjudged } = coverage;
  const sentences = [
    compared.length > 0 && `No ${nounOf(compared)} stands out.`,
    judged > 0 &&
      `No NaN, loss spike, divergence, slowdown, stall or leak${judged + unjudged > 1 ? ` in ${plural(judged, 'job')}` : ''}.`,
    caveatOn(coverage),
    judged > 0 && unjudged > 0 && `${plural(unjudged, 'more job')}, too short to judge, had no NaN.`,
    judged === 0 && uncompared.length === 0 && 'The logs are too short to judge for spikes or slowdowns.',
    judged === 0 && 'No value turns NaN.',
  ];
  return sentences.filter(Boolean).join(' ');
}
