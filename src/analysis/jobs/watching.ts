import type { Finding, FindingKind } from '../findings/finding';
import { type JobFinding, silenceOf } from './job-findings';
import type { JobStatus } from './status';
import { secondsIn } from './timing';

// What someone who follows a job is told: that it fell silent, and each finding once.

/** A script that runs one job after another starts the next within this time. */
const HANDOVER_SECONDS = 600;

/** The ids of the jobs whose silence is news: those seen running, and those that fell silent short of their limit. */
export function watchedAfter(
  watched: readonly string[],
  jobs: readonly JobStatus[],
  isFollowed: (job: JobStatus) => boolean,
): string[] {
  const known = new Set(watched);
  const isAlive = ({ state, stepLimit }: JobStatus): boolean =>
    state === 'running' || (state === 'silent' && stepLimit !== null);
  return jobs.filter((job) => known.has(job.id) || (isAlive(job) && isFollowed(job))).map(({ id }) => id);
}

export function silencesIn(jobs: readonly JobStatus[], watched: readonly string[]): JobFinding[] {
  const known = new Set(watched);
  const wasFollowedByNextJob = ({ logdir, lastWallTime: end, spans }: JobStatus): boolean =>
    jobs.some((next) => {
      const wait = next.lastWallTime - secondsIn(next.spans) - end;
      const isNext = wait > -0.05 * secondsIn(spans) && wait < HANDOVER_SECONDS && next.lastWallTime > end;
      return isNext && next.logdir === logdir;
    });
  return jobs
    .filter(({ id, state, points }) => known.has(id) && points > 1 && (state === 'silent' || state === 'stopped'))
    .filter((job) => job.stepLimit !== null || !wasFollowedByNextJob(job))
    .map(silenceOf);
}

/** A job can have many of these, each at its own step. */
const MOMENTARY: FindingKind[] = ['spike', 'loss-spike', 'stall'];
/** More points move a finding's onset a little. */
const DRIFT_SHARE = 0.02;

/** Knows a finding again while a growing job changes its figures. */
export class FindingNews {
  private readonly told = new Map<string, { from: number; to: number }[]>();

  /** Returns the findings that no earlier call has returned. */
  take<Own extends Finding>(findings: readonly Own[]): Own[] {
    return findings.filter(({ kind, group, ranks, step, endStep }) => {
      const key = `${kind} ${kind === 'moving-straggler' ? '' : ranks.join()} ${group}`;
      const from = step ?? 0;
      const own = { from, to: endStep ?? (MOMENTARY.includes(kind) ? from : Infinity) };
      const earlier = this.told.get(key) ?? [];
      const slack = DRIFT_SHARE * Math.abs(from);
      const same = earlier.find((each) => own.from <= each.to + slack && each.from <= own.to + slack);
      if (same) Object.assign(same, own);
      else this.told.set(key, [...earlier, own]);
      return !same;
    });
  }
}
