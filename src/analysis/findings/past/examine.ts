import type { Evidence } from '../detector';
import type { GroupData, Waiting } from '../finding';
import { roleOf } from '../roles';
import { findDivergence } from './diverges';
import { isContested, type JobLog, jobLogsOf, noteTag, tagsAs } from './job-log';
import { findLeak } from './leak';
import { findLossSpikes } from './loss-spike';
import { type Loss, lossesIn, lossOf, MIN_LOSS_POINTS } from './losses';
import { findOverfitting } from './overfits';
import { isNewPhase } from './planned';
import { findSlowdown } from './slowdown';

// Finds the faults that a whole job has, where no rank stands out: a loss that leaps or diverges, a slowdown, a leak.

/** A planned change may lift a loss by this factor. More is a fault, whatever caused it. */
const MAX_PLANNED_RISE = Math.log(3);

/** Judges a job against its own past. It reads the few tags that it needs once more. */
export function* examine(job: JobLog): Waiting<Evidence[]> {
  const { group, member } = job;
  const training = group.trainingOf?.(member ?? 0);
  // An agent's losses need not fall, and its replay buffer fills as a leak would. So only its pace is judged.
  const found = training
    ? [yield* examineHeldOut(job, training)]
    : [...(isContested(job) ? [] : [...(yield* examineLosses(job)), yield* findLeak(job)]), yield* findSlowdown(job)];
  const ranks = member === undefined ? [] : [group.members[member].rank];
  return found.flatMap((evidence) => (evidence ? { ...evidence, ranks } : []));
}

function* examineLosses(job: JobLog): Waiting<(Evidence | undefined)[]> {
  const { training, heldOut } = yield* lossesIn(job);
  if (!training) return [];
  const faults: Evidence[] = [];
  for (const fault of faultsOf(training)) {
    const isSevere = fault.strength > Math.max(MAX_PLANNED_RISE, training.opening - training.levels[training.best]);
    if (isSevere || !(yield* isNewPhase(job, fault))) faults.push(fault);
  }
  const isSpoiled = faults.some(({ endStep }) => endStep === undefined);
  return [...faults, heldOut && !isSpoiled ? findOverfitting(heldOut, training) : undefined];
}

function faultsOf(loss: Loss): Evidence[] {
  if (loss.logs.length < MIN_LOSS_POINTS) return [];
  const spikes = findLossSpikes(loss);
  const divergence = findDivergence(loss, spikes);
  if (!divergence) return spikes;
  return [divergence, ...spikes.filter(({ endStep = Infinity }) => endStep < divergence.step - 3 * divergence.slack)];
}

/** Keras writes validation into a run of its own, under the same tags. All else is found in the training run. */
function* examineHeldOut(job: JobLog, group: GroupData): Waiting<Evidence | undefined> {
  const logged = tagsAs(job, 'loss', 0).find(({ tag }) => group.tags.includes(tag));
  const heldOut = logged && (yield* lossOf(job, logged, true));
  if (!heldOut) return undefined;
  const { tag } = heldOut;
  yield* group.open?.(tag, [0]) ?? [];
  const curve = group.curve(tag, 0);
  if (!curve) return undefined;
  const [other] = jobLogsOf(group);
  noteTag([other], { tag, role: roleOf(tag), lines: [{ ...curve, member: 0 }] });
  const training = yield* lossOf(other, other.tags[0], true);
  return training && findOverfitting(heldOut, training);
}
