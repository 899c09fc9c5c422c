import { type Finding, severityOf } from '../findings/finding';
import { percentage } from '../findings/wording';
import { formatCount, formatRoughly, plural } from '../format-number';
import type { JobFacts, JobStatus } from './status';
import { secondsIn } from './timing';
import { formatMinute, stepOf } from './wording';

/** A finding about a whole job, with the stage in which it happened. */
export interface JobFinding extends Finding {
  groupId: string;
  /** The timed run, unless it is one rank of several. */
  runs: string[];
}

type Subject = Pick<JobFacts, 'name' | 'leads' | 'tag'>;

function findingOf(
  { name, leads, tag }: Subject,
  stage: number,
  { kind, step }: Pick<Finding, 'kind' | 'step'>,
  size: number,
  statement: string,
): JobFinding {
  const { run, groupId, group } = leads[stage];
  return {
    ...{ kind, step, group, groupId, ranks: [], hosts: [], moved: [] },
    runs: groupId === run ? [run] : [],
    tags: tag ? [tag] : [],
    severity: severityOf(kind, size),
    message: `${name}: ${statement}.`,
    view: { mode: 'overlay', isInWallTimes: true },
  };
}

/** A finding for each stall, and one note for all restarts. */
export function findingsOfJob(job: JobFacts): JobFinding[] {
  const { spans, lostSteps } = job;
  const whole = secondsIn(spans);
  const found = spans
    .filter(({ kind }) => kind === 'stall')
    .map(({ stage, seconds, steps: [step] }) => {
      const cost = `${formatRoughly(seconds)} after step ${formatCount(step)}, ${percentage(seconds / (whole - secondsIn(spans, 'wait')))} of its time`;
      return findingOf(job, stage, { kind: 'stall', step }, seconds / whole, `the job stalls for ${cost}`);
    });
  const waits = spans.filter(({ kind }) => kind === 'wait');
  if (waits.length === 0) return found;
  const [step] = waits[0].steps;
  const { stage } = spans[spans.indexOf(waits[0]) - 1] ?? { stage: 0 };
  const lost = secondsIn(spans, 'wait', 'redone');
  const when = waits.length > 1 ? `${waits.length > 2 ? `${waits.length} times` : 'twice'}, first after` : 'after';
  const costs = [...(lostSteps > 0 ? [plural(lostSteps, 'step')] : []), ...(lost >= 1 ? [formatRoughly(lost)] : [])];
  const cost = costs.length > 0 ? `, and loses ${costs.join(' and ')}` : '';
  const statement = `the job restarts ${when} step ${formatCount(step)}${cost}`;
  return [...found, findingOf(job, stage, { kind: 'restart', step }, lost / whole, statement)];
}

/** A stall that has not ended. Only someone who follows the job is told: in an old log, it is merely the end. */
export function silenceOf(job: JobStatus): JobFinding {
  const { lastStep: step, stepLimit, lastWallTime } = job;
  const where = step === null ? '' : `, at ${stepOf(job)}`;
  const doubt = stepLimit ? 'It hangs, or was stopped' : 'It hangs, or has ended';
  const statement = `the job has been silent since ${formatMinute(lastWallTime)}${where}. ${doubt}`;
  const finding = findingOf(job, job.leads.length - 1, { kind: 'stall', step }, 0, statement);
  // Nothing is as urgent as a job that holds its machines and does nothing.
  return { ...finding, severity: severityOf('non-finite', Infinity) };
}
