import { joinArrays, lowerBound } from '../../model/columns';
import { groupBy } from '../../model/multimap';
import { formatCount, formatNumber } from '../format-number';
import type { Detector, Evidence, MemberCurve } from './detector';
import type { GroupData } from './finding';
import { isWholeLoss } from './roles';
import { spacingOf } from './statistics';

// Finds NaNs and infinities that are failures. Many are not: a metric may be undefined at first, or whenever a batch
// lacks a class, and mixed precision overflows on purpose. A real NaN spreads to all ranks within a few steps, so
// failures that close together are one "outbreak", and the rank that had it first is blamed.

/** A failure has spread from another if it begins within this many points of it. */
const SPREAD_POINTS = 3;
const MAX_FINDINGS = 8;
/** A loss that has one value for this many points after a NaN is not being trained any more. */
const MIN_FROZEN_POINTS = 8;

/** The stretches of a line that are not finite. */
interface Lapses {
  line: MemberCurve;
  /** How many stretches begin after a finite value and end before another, and the longest of them. */
  lapses: number;
  longestLapse: number;
  firstLapseAt: number;
  /** Where the stretch that lasts to the end begins: the length of the line if there is none. */
  finalAt: number;
}

/** One line's first bad value. It keeps no points, so memory stays small even if every tag of a job fails. */
interface Failure {
  tag: string;
  member: number;
  /** Where the counter begins again with each epoch, this counts on through all passes. */
  step: number;
  /** As logged, and the pass that it is in, if there are several. */
  logged: { step: number; pass?: number };
  /** Set if every finite value after it is this one. */
  frozenAt?: number;
  lasts: boolean;
  isNaN: boolean;
  spacing: number;
  /** The steps from a little before it to a little after. */
  around: [number, number];
  /**
   * How many members have the tag, and how many of them are known to be still finite at that step, or at their next.
   */
  lineCount: number;
  stillFinite: number;
}

export function detectNonFinite(group: GroupData): Detector {
  let failures: Failure[] = [];
  return {
    inspect({ tag, role, lines: longest, mayHoldNonFinite }) {
      if (!mayHoldNonFinite) return;
      const lines = longest.map(withAllPasses);
      const ofLines = lines.map(lapsesOf);
      const found = failuresIn(ofLines);
      const isLoss = (role === 'loss' && isWholeLoss(tag)) || (role === 'unknown' && group.tags[0] === tag);
      if (found.length === 0 && isLoss) found.push(...neverTrainedIn(ofLines, role === 'loss'));
      const finiteCounts = new Map<number, number>();
      for (const [failed, index, lasts] of found) {
        const { x, y, member } = failed;
        const step = x[index];
        const stillFinite =
          finiteCounts.get(step) ?? lines.filter((line) => Number.isFinite(line.y[lowerBound(line.x, step)])).length;
        finiteCounts.set(step, stillFinite);
        const { pass, steps, at } = placeOf(failed, index);
        const around: Failure['around'] = [steps[Math.max(0, at - 30)], steps[Math.min(steps.length - 1, at + 10)]];
        const [logged, frozenAt] = [{ step: steps[at], pass }, lasts || !isLoss ? undefined : frozenValueOf(y, index)];
        const [isNaN, spacing, lineCount] = [Number.isNaN(y[index]), spacingOf(x), lines.length];
        failures.push({ tag, member, step, logged, frozenAt, lasts, isNaN, spacing, around, lineCount, stillFinite });
      }
    },
    conclude() {
      const evidence: Evidence[] = [];
      failures.sort((a, b) => a.step - b.step);
      while (failures.length > 0 && evidence.length < MAX_FINDINGS) {
        const { step } = failures[0];
        const isNear = (one: Failure): boolean => one.step <= step + SPREAD_POINTS * one.spacing;
        const outbreak = failures.filter(isNear);
        evidence.push(describe(group, outbreak));
        const lost = new Set(outbreak.filter(({ lasts }) => lasts).map(({ member }) => member));
        failures = failures.filter((one) => !isNear(one) && !lost.has(one.member));
      }
      return evidence;
    },
  };
}

function withAllPasses(line: MemberCurve): MemberCurve {
  const { x, passes } = line;
  if (!passes) return line;
  const length = x[x.length - 1] - x[0] + spacingOf(x);
  const steps = passes.map((pass, at) => pass.x.map((step) => step - pass.x[0] + x[0] + at * length));
  return { ...line, x: joinArrays(steps), y: joinArrays(passes.map(({ y }) => y)) };
}

function placeOf({ x, passes }: MemberCurve, index: number): { pass?: number; steps: Float64Array; at: number } {
  if (!passes) return { steps: x, at: index };
  let [pass, at] = [0, index];
  while (at >= passes[pass].x.length) at -= passes[pass++].x.length;
  return { pass: pass + 1, steps: passes[pass].x, at };
}

function frozenValueOf(y: MemberCurve['y'], from: number): number | undefined {
  const later = y.subarray(from).filter(Number.isFinite);
  return later.length >= MIN_FROZEN_POINTS && later.every((value) => value === later[0]) ? later[0] : undefined;
}

/** A metric may be undefined at first, but a loss that is NaN from its first step and never moves was never trained. */
function neverTrainedIn(ofLines: Lapses[], isNamed: boolean): [line: MemberCurve, index: number, lasts: boolean][] {
  return ofLines
    .filter(({ line: { y }, finalAt }) =>
      finalAt === 0
        ? isNamed && y.length >= SPREAD_POINTS
        : !Number.isFinite(y[0]) && frozenValueOf(y, 0) !== undefined,
    )
    .map(({ line, finalAt }) => [line, 0, finalAt === 0]);
}

function lapsesOf(line: MemberCurve): Lapses {
  const found = { line, lapses: 0, longestLapse: 0, firstLapseAt: -1, finalAt: 0 };
  for (let index = 0; index < line.y.length; index++) {
    if (!Number.isFinite(line.y[index])) continue;
    if (index > found.finalAt && found.finalAt > 0) {
      if (found.lapses++ === 0) found.firstLapseAt = found.finalAt;
      found.longestLapse = Math.max(found.longestLapse, index - found.finalAt);
    }
    found.finalAt = index + 1;
  }
  return found;
}

/** Tells failures from a metric that is undefined at first, throughout, or now and then. */
function failuresIn(ofLines: Lapses[]): [line: MemberCurve, index: number, lasts: boolean][] {
  const lapsing = ofLines.filter(({ lapses }) => lapses > 0);
  const isOneEvent = lapsing.every(({ line, lapses, firstLapseAt }) => {
    const distance = Math.abs(line.x[firstLapseAt] - lapsing[0].line.x[lapsing[0].firstLapseAt]);
    // Only a NaN counts: a passing infinity on all ranks is how mixed precision finds its loss scale.
    return lapses === 1 && Number.isNaN(line.y[firstLapseAt]) && distance <= SPREAD_POINTS * spacingOf(line.x);
  });
  const isHabit = !isOneEvent && !(lapsing.length === 1 && ofLines.length > 1);
  const usualLapse = isHabit ? lapsing.reduce((most, { longestLapse }) => Math.max(most, longestLapse), 1) : 0;
  const diverged = ofLines.filter(({ line, finalAt }) => finalAt > 0 && line.y.length - finalAt > 3 * usualLapse);
  const neverFinite = ofLines.filter(({ finalAt }) => finalAt === 0);
  const isOddOneOut = neverFinite.length === 1 && ofLines.length > 2 && !isHabit;
  const spreadAtOnce = diverged.some(({ finalAt }) => finalAt <= SPREAD_POINTS);
  return [
    ...[...diverged, ...(isOddOneOut || spreadAtOnce ? neverFinite : [])].map(
      ({ line, finalAt }): [MemberCurve, number, boolean] => [line, finalAt, true],
    ),
    ...(isHabit ? [] : lapsing).map(({ line, firstLapseAt }): [MemberCurve, number, boolean] => [
      line,
      firstLapseAt,
      false,
    ]),
  ];
}

function describe(group: GroupData, outbreak: Failure[]): Evidence {
  const { step } = outbreak[0];
  const firstByTag = groupBy(
    outbreak.filter((one) => one.step === step),
    ({ tag }) => tag,
  );
  const firsts = [...firstByTag.values()];
  const telling = firsts.filter((own) => own[0].stillFinite >= own.length).sort((a, b) => a.length - b.length)[0];
  const failed = telling ?? firsts[0];
  const { tag, member, logged, frozenAt, lasts, isNaN, spacing, around, lineCount } = failed[0];
  const isAlone = group.members.length === 1;
  const ranks = telling || isAlone ? failed.map((one) => group.members[one.member].rank) : [];
  const followers = outbreak.filter((one) => one.tag === tag && one.step > step && one.member !== member);
  const noun = group.areRanks ? 'rank' : 'run';
  const counted = (count: number, kind: string): string => `${count} ${kind}${noun}${count === 1 ? '' : 's'}`;
  const onWhom =
    failed.length === 1
      ? group.members[member].label
      : `${failed.length === lineCount ? 'all ' : ''}${counted(failed.length, '')}`;
  const what = `${tag} ${lasts ? 'becomes' : 'is'} ${isNaN ? 'NaN' : 'infinite'}`;
  const after =
    followers.length > 0
      ? `, and on ${counted(followers.length, 'other ')} from step ${formatCount(followers[0].logged.step)}`
      : lasts
        ? ''
        : frozenAt === undefined
          ? ', then recovers'
          : `, and then frozen at ${formatNumber(frozenAt, 3)}`;
  return {
    kind: 'non-finite',
    ranks: ranks.sort((a, b) => a - b),
    tags: [...new Set([tag, ...outbreak.map((one) => one.tag)])],
    step: logged.step,
    statement: `${what}${ranks.length > 0 ? '' : ` on ${onWhom}`} at step ${formatCount(logged.step)}${logged.pass ? ` of pass ${logged.pass}` : ''}${after}`,
    view: { mode: 'overlay', steps: around },
    strength: Infinity,
    slack: spacing,
  };
}
