import { formatClock, formatCount, formatNumber, formatRoughly, plural } from '../format-number';
import type { JobStatus } from './status';
import { secondsIn, type Span } from './timing';

export const formatMinute = (seconds: number): string => formatClock(seconds).slice(0, -3);

/** "step 419 of 1,000"; empty where there is no step. */
export function stepOf({ lastStep, stepLimit }: JobStatus): string {
  if (lastStep === null) return '';
  return `step ${formatCount(lastStep)}${stepLimit === null ? '' : ` of ${formatCount(stepLimit)}`}`;
}

/** Such as "Running at step 419 of 1,000, about 25 min left". */
export function describeState(job: JobStatus): string {
  const { state, secondsLeft, stepLimit, lastWallTime } = job;
  const at = job.lastStep === null ? '' : ` at ${stepOf(job)}`;
  if (state === 'finished') return job.lastStep === null ? 'Finished' : `Finished at step ${formatCount(job.lastStep)}`;
  if (state === 'running') return `Running${at}${secondsLeft ? `, about ${formatRoughly(secondsLeft)} left` : ''}`;
  if (state === 'silent') return `Silent since ${formatMinute(lastWallTime)},${at}`.replace(/,$/, '');
  // Without a limit, the log cannot tell a job that was done from one that died.
  return `${stepLimit === null ? 'Ended' : 'Stopped'}${at}${secondsLeft ? `, with ${formatRoughly(secondsLeft)} to go` : ''}`;
}

export function describePace(stepsPerSecond: number): string {
  return stepsPerSecond >= 1
    ? `${formatNumber(stepsPerSecond, 3)} steps/s`
    : `${formatNumber(1 / stepsPerSecond, 3)} s/step`;
}

/** Such as "1 h 4 min and 380 steps lost to 2 restarts"; empty where nothing was. */
export function describeLosses({ spans, lostSteps, lostSeconds }: JobStatus): string {
  const countOf = (wanted: Span['kind']): number => spans.filter(({ kind }) => kind === wanted).length;
  const [restarts, stalls] = [countOf('wait'), countOf('stall')];
  const causes = [restarts > 0 && plural(restarts, 'restart'), stalls > 0 && plural(stalls, 'stall')].filter(Boolean);
  const steps = lostSteps > 0 ? ` and ${plural(lostSteps, 'step')}` : '';
  return causes.length > 0 ? `${formatRoughly(lostSeconds)}${steps} lost to ${causes.join(' and ')}` : '';
}

export function describeGoodput({ goodput, spans }: JobStatus): string {
  return `${goodput < 1 ? Math.min(99, Math.round(100 * goodput)) : 100}% goodput in ${formatRoughly(secondsIn(spans))}`;
}

export function describeSpan({ kind, attempt, seconds, steps }: Span): string {
  const [from, to] = [steps[0], steps[steps.length - 1]].map(formatCount);
  const what = {
    kept: `Attempt ${attempt + 1}, steps ${from} to ${to}`,
    redone: `Attempt ${attempt + 1}, steps ${from} to ${to}, lost`,
    wait: `Waiting for attempt ${attempt + 1}`,
    stall: `Stalled after step ${from}`,
  }[kind];
  return `${what}: ${formatRoughly(seconds)}`;
}
