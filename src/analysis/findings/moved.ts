import { lowerBound, upperBound } from '../../model/columns';
import { formatCount, formatNumber } from '../format-number';
import type { Curve } from '../series/curve';
import type { Evidence } from './detector';
import type { Companion, FindingKind, Waiting } from './finding';
import { crossingIn, levelBetween, sampledMedian } from './past/blocks';
import { curveIn, type JobLog, type LoggedTag, paceIn } from './past/job-log';
import { levelsAround } from './past/slowdown';
import { median, spreadOf } from './statistics';
import { factorOf } from './wording';

// Lists what else changed when a fault began, since that often points to its cause: "grad_norm leaps from 1.2 to 340 at
// step 615." For a slow rank, it also works out where the others wait and how much slower the job is.

const EXPLAINED_KINDS: FindingKind[] = ['loss-spike', 'diverges', 'slowdown', 'non-finite', 'outlier'];
const MAX_EXPLAINED = 6;
const MAX_COMPANIONS = 5;
/** Past this many tags, only those whose names say what they are get a look. */
const MAX_TAGS = 1000;
/** How many points on either side of the step give a tag's level, and how many before it show its usual leaps. */
const NEAR = 30;
const FAR = 150;
const MIN_POINTS_BEFORE = 5;
const MIN_CHANGE = 0.15;
const MIN_SHIFT_DEVIATIONS = 3.5;
const MIN_LEAP_DEVIATIONS = 6;
const MIN_WAIT_FACTOR = 1.3;
const MIN_JOB_FACTOR = 1.1;
/** A rank that slows the job by this factor has that in its message. A smaller cost is listed among what else moved. */
const HEADLINE_FACTOR = 2;

interface Move extends Companion {
  size: number;
}

/** Adds to each fault the other tags that changed with it, and to a slow rank's what it costs the job. */
export function* explain(job: JobLog, faults: Evidence[]): Waiting<void> {
  const known = job.tags.filter(({ role }) => role !== 'counter');
  const tags = known.length > MAX_TAGS ? known.filter(({ role }) => role !== 'unknown').slice(0, MAX_TAGS) : known;
  for (const fault of faults
    .filter(({ kind, hasNoOnset }) => EXPLAINED_KINDS.includes(kind) && !hasNoOnset)
    .slice(0, MAX_EXPLAINED)) {
    const isOfRanks = job.group.areRanks && fault.ranks.length > 0;
    const isBlamed = (member: number): boolean => fault.ranks.includes(job.group.members[member].rank);
    const moves: Move[] = [];
    let waiting: Move | undefined;
    for (const logged of tags) {
      if (logged.tag === fault.tags[0] && !fault.view.isInWallTimes) continue;
      const among = (members: number[]): LoggedTag => ({ ...logged, members });
      const own = isOfRanks ? logged.members.filter(isBlamed) : logged.members;
      const move = own.length > 0 ? moveOf(logged, yield* curveIn(job, among(own)), fault) : undefined;
      if (move) moves.push(move);
      if (!isOfRanks || fault.kind !== 'outlier' || fault.isIndirect) continue;
      if (logged.role !== 'wait' && logged.role !== 'time' && !fault.tags.includes(logged.tag)) continue;
      const others = logged.members.filter((member) => !isBlamed(member));
      const wait = others.length > 0 && own.length > 0 && (yield* waitIn(job, among(own), among(others), fault));
      if (wait && wait.size > (waiting?.size ?? 0)) waiting = wait;
    }
    // Within a point or two, the order of steps is chance.
    const lateness = ({ step }: Move): number => Math.trunc((step - (fault.step ?? 0)) / (fault.slack || 1));
    moves.sort((a, b) => lateness(a) - lateness(b) || Math.abs(b.size) - Math.abs(a.size));
    const all = moves.filter(({ tag }) => tag !== waiting?.tag);
    const cost = isOfRanks && fault.kind === 'outlier' ? yield* costOf(job, fault, waiting) : undefined;
    if (cost && cost.size >= HEADLINE_FACTOR) {
      fault.statement += `. ${cost.message.slice(0, -1)}`;
      if (waiting) all.unshift(waiting);
    } else if (cost) all.unshift(cost);
    fault.moved = all.slice(0, MAX_COMPANIONS).map(({ tag, step, message }) => ({ tag, step, message }));
  }
}

/** A time that grows on the other ranks, and not on the slow one. */
function* waitIn(
  job: JobLog,
  own: LoggedTag,
  others: LoggedTag,
  { step, endStep }: Evidence,
): Waiting<Move | undefined> {
  if (step === null) return undefined;
  const [before, during] = levelsAround(yield* curveIn(job, others), { step, endStep });
  if (!(before > 0 && during >= MIN_WAIT_FACTOR * before)) return undefined;
  if (during < MIN_WAIT_FACTOR * levelBetween(yield* curveIn(job, own), step, endStep ?? Infinity)) return undefined;
  const message = `On the other ranks, ${own.tag} rises from ${formatNumber(before, 3)} to ${formatNumber(during, 3)}.`;
  return { tag: own.tag, step, size: Math.log(during / before), message };
}

/** What a slow rank costs the job, in a sentence. The result's `size` is the factor by which the job is slower. */
function* costOf(
  job: JobLog,
  { step, endStep, tags, ranks }: Evidence,
  waiting: Move | undefined,
): Waiting<Move | undefined> {
  const role = job.tags.find(({ tag }) => tag === tags[0])?.role;
  if (step === null || !(waiting || role === 'time' || role === 'wait' || role === 'throughput')) return undefined;
  const pace = yield* paceIn(job);
  const [before, during] = pace ? levelsAround(pace.curve, { step, endStep }) : [];
  const size = before > 0 && during > 0 ? during / before : 1;
  const effect = size >= MIN_JOB_FACTOR && `makes the job ${factorOf(size)} slower`;
  if (!waiting) return effect ? { tag: tags[0], step, size, message: `This ${effect}.` } : undefined;
  const wait = `The others wait for ${ranks.length > 1 ? 'them' : 'it'} in ${waiting.tag}`;
  return { tag: waiting.tag, step, size, message: `${wait}${effect ? `, which ${effect}` : ''}.` };
}

/**
 * How one tag changed at a fault's step, if it did: by a brief leap, a sudden shift, or growth along with a divergence.
 */
function moveOf({ tag, role }: LoggedTag, curve: Curve, { kind, step, endStep, slack }: Evidence): Move | undefined {
  const { x, y } = curve;
  if (step === null) return undefined;
  const isBrief = kind === 'loss-spike' || kind === 'non-finite';
  // A cause may come a little before its effect.
  const start = lowerBound(x, step - (kind === 'non-finite' ? 5 : isBrief ? 2 : 1) * slack);
  const at = lowerBound(x, step);
  if (start < MIN_POINTS_BEFORE) return undefined;
  const past = Float64Array.from(y.subarray(Math.max(0, start - NEAR), start));
  const [before, noise] = [median(past), spreadOf(past)];
  const stands = (value: number, deviations: number): boolean =>
    Math.abs(value - before) > Math.max(deviations * noise, MIN_CHANGE * Math.abs(before));
  const moveTo = (
    value: number,
    index: number,
    verbs: [string, string],
    when = `at step ${formatCount(x[index])}`,
  ): Move => {
    const size = before * value > 0 ? Math.log(value / before) * Math.sign(before) : Math.sign(value - before);
    const figures = `from ${formatNumber(before, 3)} to ${formatNumber(value, 3)}`;
    return { tag, step: x[index], size, message: `${tag} ${verbs[Number(value < before)]} ${figures} ${when}.` };
  };

  if (isBrief) {
    const distance = (index: number): number => Math.abs(y[index] - before);
    let [top, usual] = [start, 0];
    for (let index = start, end = upperBound(x, step + 2 * slack); index < end; index++)
      if (distance(index) > distance(top)) top = index;
    for (let index = Math.max(start >> 2, start - FAR); index < start; index++)
      usual = Math.max(usual, distance(index));
    if (x[top] <= step + 2 * slack && stands(y[top], MIN_LEAP_DEVIATIONS) && distance(top) > 1.25 * usual) {
      let first = top;
      while (first > start && distance(first - 1) > Math.max(usual, distance(top) / 20)) first--;
      return moveTo(y[top], first, ['leaps', 'drops']);
    }
  }
  const end = Math.min(at + NEAR, upperBound(x, endStep ?? Infinity));
  if (end - at < 3) return undefined;
  const during = sampledMedian(y, at, end);
  // In a noisy timing, a factor says more than a difference.
  const logNoise = before > 0 && during > 0 ? spreadOf(past.map(Math.log)) : NaN;
  const isShift =
    stands(during, MIN_SHIFT_DEVIATIONS) ||
    (stands(during, 0) && Math.abs(Math.log(during / before)) > MIN_SHIFT_DEVIATIONS * logNoise);
  const first = crossingIn(y, [start, end], (before + during) / 2, Math.sign(during - before));
  // A smooth schedule also reaches a new level, but not within three points.
  const isSudden = (median(y, first, first + 3) - median(y, first - 3, first)) / (during - before) > 0.4;
  if (isShift && isSudden && x[first] <= Math.max(x[at], step + slack))
    return moveTo(during, first, ['rises', 'falls']);
  if (kind !== 'diverges' || (role !== 'gradient' && role !== 'rate')) return undefined;
  const last = levelBetween(curve, x[Math.max(at, x.length - 5)], Infinity);
  return last > 1.5 * before ? moveTo(last, at, ['rises', 'falls'], 'over the same steps') : undefined;
}
