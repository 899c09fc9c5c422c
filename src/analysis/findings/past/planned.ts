import { lowerBound, upperBound } from '../../../model/columns';
import type { Curve } from '../../series/curve';
import type { Evidence } from '../detector';
import type { Waiting } from '../finding';
import { isSmooth, levelBetween, sampledMedian } from './blocks';
import { curveIn, type JobLog, type LoggedTag, tagsAs } from './job-log';
import type { Role } from '../roles';

// Tells planned changes from faults: a warm restart lifts the loss, and a larger batch takes more time and memory.
// Where no name says which tag is the learning rate or the batch size, any tag without noise may be.

const MAX_TAGS = 12;
const MIN_RATE_JUMP = 1.5;
/** A loss may react this many times its `slack` after the change. */
const REACH = 4;
/** A count below this is more likely an epoch than a size. */
const MIN_UNNAMED_SIZE = 8;

const candidates = (job: JobLog, roles: Role[]): LoggedTag[] =>
  roles.flatMap((role) => tagsAs(job, role, 3).slice(0, MAX_TAGS));

/** Whether the learning rate leapt, as at a warm restart, or the batches changed, just before. */
export function* isNewPhase(job: JobLog, { step, slack, tags }: Evidence): Waiting<boolean> {
  if (step === null) return false;
  for (const logged of candidates(job, ['rate', 'workload', 'unknown'])) {
    if (tags.includes(logged.tag)) continue;
    const { x, y } = yield* curveIn(job, logged);
    const [from, to] = [
      Math.max(0, lowerBound(x, step - REACH * slack) - 1),
      Math.min(x.length - 1, upperBound(x, step + slack)),
    ];
    const near = y.subarray(from, to + 1);
    const low = near.indexOf(Float64Array.from(near).reduce((a, b) => Math.min(a, b), Infinity));
    if (!near.subarray(low).some((value) => value > MIN_RATE_JUMP * near[low]) || from + low === 0) continue;
    // The first warm-up is not a restart: the rate must have come down before.
    const hasFallen = y.subarray(0, from + low).some((value) => value > MIN_RATE_JUMP * near[low]);
    if (logged.role === 'workload' ? isMostlyFlat(y) : hasFallen && (logged.role === 'rate' || isSmooth(y)))
      return true;
  }
  return false;
}

/** Whether each step does about `factor` times the work from the finding's step on, or more. */
export function* isWorkloadGrowth(
  job: JobLog,
  { step, endStep = Infinity, slack }: Evidence,
  factor: number,
): Waiting<boolean> {
  if (step === null) return false;
  for (const logged of candidates(job, ['workload', 'counter', 'unknown'])) {
    const curve = yield* curveIn(job, logged);
    if (logged.role === 'unknown' && !(isMostlyFlat(curve.y) && curve.y[0] >= MIN_UNNAMED_SIZE)) continue;
    // The slope of a count of tokens is the batch size. That of a count of seconds would be the slowdown itself.
    if (logged.role === 'counter' && !/token|sample|example|epoch/i.test(logged.tag)) continue;
    const size = logged.role === 'counter' ? slopeOf(curve) : curve;
    const before = levelBetween(size, -Infinity, Math.max(step - 1, size.x[0] + slack / 2));
    if (before > 0 && levelBetween(size, step, endStep) / before >= Math.sqrt(factor)) return true;
  }
  return false;
}

function slopeOf({ x, y }: Curve): Curve {
  return { x: x.subarray(1), y: x.subarray(1).map((step, index) => (y[index + 1] - y[index]) / (step - x[index])) };
}

function isMostlyFlat(y: Curve['y']): boolean {
  return (
    sampledMedian(
      y.subarray(1).map((value, index) => Math.abs(value - y[index])),
      0,
      y.length,
    ) === 0
  );
}
