import { groupBy } from '../../model/multimap';
import { secondsIn, type Span, type Timing } from './timing';

// Says how each job is doing now. `JobFacts` come from the logs alone and can be kept. A `JobStatus` adds what depends
// on the clock, such as whether the job has fallen silent.

/**
 * `silent` has stopped writing of late, and may yet go on. `stopped` did so long ago, with no sign that it was done.
 */
export type JobState = 'running' | 'silent' | 'finished' | 'stopped';

/** What a job's logs say, whenever they are read. */
export interface JobFacts extends Timing {
  /** As in `jobsIn`, which has its runs. */
  id: string;
  name: string;
  logdir: string;
  /** For each stage, the run that was timed, and its group if it has one. */
  leads: { run: string; groupId: string; group: string }[];
  lastStep: number | null;
  lastWallTime: number;
  stepLimit: number | null;
  /** It wrote what a framework writes only when training is over. */
  hasEndMark: boolean;
  /** Attempts before the job last started over, which are not counted. */
  earlierAttempts: number;
}

export interface JobStatus
  extends
    Pick<JobFacts, 'id' | 'name' | 'logdir' | 'leads' | 'tag' | 'points' | 'earlierAttempts'>,
    Pick<JobFacts, 'lastStep' | 'lastWallTime' | 'stepLimit' | 'lostSteps'> {
  state: JobState;
  stepsPerSecond: number | null;
  /** From its last event, where it has a limit that it has not reached. */
  secondsLeft: number | null;
  /** The share of its time that went on steps that were kept, with their usual pauses. */
  goodput: number;
  lostSeconds: number;
  spans: Span[];
}

/** Writers flush every two minutes, and a first checkpoint or evaluation may take a few more. */
const LEAST_SILENCE_SECONDS = 300;
const QUIET_FACTOR = 3;
/** A silent job counts as stopped after an hour more, or after as long again if that is more. */
const SILENT_SECONDS = 3600;
/** A log from further in the future has no real clock. */
const MOST_SKEW_SECONDS = 86_400;
/** A job may pass its limit by a little, such as the rest of a rollout. By more, the setting limits something else. */
const OVERSHOOT = 1.05;

/**
 * `nowOf` gives the time up to which a job's logs have been read. `silenceSeconds` overrides each job's own patience.
 */
export function statusesOf(
  jobs: readonly JobFacts[],
  nowOf: (job: JobFacts) => number,
  silenceSeconds?: number,
): JobStatus[] {
  const byClock = new Map(jobs.map((job) => [job, stateByClock(job, nowOf(job), silenceSeconds)]));
  const ended = jobs.filter((job) => byClock.get(job) !== 'running' && job.points > 2);
  const byEnd = groupBy(ended, ({ lastStep }) => lastStep);
  return jobs.map((job): JobStatus => {
    const { id, name, logdir, leads, tag, points, earlierAttempts, lastStep, lastWallTime, lostSteps, spans } = job;
    const [reached, limit] = [lastStep ?? 0, job.stepLimit ?? NaN];
    const stepLimit = reached <= OVERSHOOT * limit + job.stepsPerPoint ? limit : null;
    const clock = byClock.get(job) as JobState;
    const peers = byEnd.get(lastStep) ?? [];
    // With no known limit, jobs that end at the very same step have finished: crashes do not line up so.
    const isAtEnd =
      stepLimit === null ? peers.length > 1 && clock !== 'running' : isLastPoint(job, stepLimit, clock === 'running');
    const state = job.hasEndMark || isAtEnd ? 'finished' : clock;
    const stepsPerSecond = job.stepsPerSecond || null;
    const secondsLeft =
      state !== 'finished' && stepLimit && stepsPerSecond ? Math.round((stepLimit - reached) / stepsPerSecond) : null;
    const [whole, kept] = [secondsIn(spans), secondsIn(spans, 'kept')];
    return {
      ...{ id, name, logdir, leads, tag, points, earlierAttempts, lastStep, lastWallTime, lostSteps, spans },
      ...{ state, stepLimit, stepsPerSecond, secondsLeft },
      goodput: whole > 0 ? Math.round((1000 * kept) / whole) / 1000 : 1,
      lostSeconds: Math.round(whole - kept),
    };
  });
}

/**
 * Where steps count from 0, the limit itself is never logged. So only a job that has stopped may lack that one point.
 */
function isLastPoint({ lastStep, stepsPerPoint }: JobFacts, limit: number, isRunning: boolean): boolean {
  const next = (lastStep ?? NaN) + Math.max(1, stepsPerPoint);
  return (lastStep ?? NaN) + 1 >= limit || (!isRunning && next >= limit);
}

function stateByClock({ lastWallTime, quietSeconds }: JobFacts, now: number, silenceSeconds?: number): JobState {
  const patience = silenceSeconds ?? Math.max(LEAST_SILENCE_SECONDS, QUIET_FACTOR * quietSeconds);
  const age = now - lastWallTime;
  if (age < patience) return age > -MOST_SKEW_SECONDS ? 'running' : 'stopped';
  return age < patience + Math.max(SILENT_SECONDS, patience) ? 'silent' : 'stopped';
}
