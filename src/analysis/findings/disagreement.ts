import type { Values } from '../../format/columns/batch';
import { lowerBound } from '../../model/columns';
import { formatCount } from '../format-number';
import type { Curve } from '../series/curve';
import type { Detector, Evidence, MemberCurve } from './detector';
import type { GroupData } from './finding';
import { lowerMedian, spacingOf } from './statistics';
import type { Windows } from './windows';
import { blame, percentage } from './wording';

// Replicas compute some values alike, such as a weight norm. A rank that stops matching the others has drifted, however
// small the difference, for instance because it missed a synchronisation.

/** Relative differences up to this count as equal: a reduction may round differently on each rank. */
const ROUNDING = 1e-6;
const MIN_GAP = 2e-5;
/** With no majority that still agrees, only a long agreement beforehand shows that the values should be equal. */
const MIN_POINTS_AGREED = 10;
const MIN_POINTS_APART = 5;
const POINTS_JUDGED = 40;

/** Where one line parts from another for good. */
interface Parting {
  step: number;
  pointsBefore: number;
  /** Relative to the other line. */
  largestGap: number;
  /** The share of all later points that differ. */
  shareApart: number;
  /** Whether the difference is other than one constant. */
  varies: boolean;
}

export function detectDisagreement(group: GroupData): Detector {
  const evidence: Evidence[] = [];
  return {
    inspect({ tag, lines, windows }) {
      // Counters part for good after one uneven batch.
      if (!group.areRanks || !windows || windows.scale.isWhole) return;
      const misses = countMisses(windows, lines.length);
      if (!misses) return;
      const agreeing = lines.filter((_, line) => misses[line] <= 1).sort((a, b) => b.x.length - a.x.length);
      const hasMajority = lines.length > 2 && agreeing.length > lines.length / 2;
      const isComputed = keepsChanging((agreeing[0] ?? lines[0]).y);
      if (!hasMajority) return void (isComputed && evidence.push(...judgeAll(tag, lines)));
      lines.forEach((suspect, line) => {
        const parting = misses[line] > 0 && suspect !== agreeing[0] ? findParting(suspect, agreeing[0]) : undefined;
        if (!parting || (parting.pointsBefore === 0 && !(parting.varies && agreeing.length >= 3))) return;
        if (!isComputed && !stopsResting(suspect, parting)) return;
        const { ranks, others } = blame(group, tag, lines, line);
        const opening = parting.pointsBefore > 0 ? `stops matching ${others} at` : `differs from ${others} from`;
        const gap = `by up to ${percentage(parting.largestGap)}`;
        const statement = `${tag} ${opening} step ${formatCount(parting.step)}, ${gap}, while they agree exactly`;
        evidence.push({ ...describe(tag, suspect, parting), ranks, statement });
      });
    },
    conclude: () => evidence,
  };
}

function describe(
  tag: string,
  line: MemberCurve,
  { step, pointsBefore }: Parting,
): Omit<Evidence, 'ranks' | 'statement'> {
  const slack = spacingOf(line.x);
  const view = { mode: 'difference' } as const;
  return { kind: 'drift', tags: [tag], step, view, strength: 0.28, slack, hasNoOnset: pointsBefore === 0 };
}

/**
 * Per line, the windows in which it is off the middle level. Undefined unless most agree at first and not all later.
 */
function countMisses({ levels, count }: Windows, lineCount: number): number[] | undefined {
  const misses = new Array<number>(lineCount).fill(0);
  for (let window = 0; window < count; window++) {
    const middle = lowerMedian(levels, window, levels.length, count);
    let missing = 0;
    for (let line = 0; line < lineCount; line++) {
      if (!(Math.abs(levels[line * count + window] - middle) > ROUNDING)) continue;
      misses[line]++;
      missing++;
    }
    if (window === 0 && missing >= lineCount / 2) return undefined;
  }
  return misses.some((windows) => windows > 0) ? misses : undefined;
}

/**
 * Whether a line changes at most steps. One that rests, such as memory, is equal on all ranks by chance, not by design.
 */
function keepsChanging(y: Values): boolean {
  let changes = 0;
  for (let sample = 0; sample < 32; sample++) {
    const index = Math.floor((sample * (y.length - 1)) / 32);
    if (y[index] !== y[index + 1]) changes++;
  }
  return changes >= 24;
}

/** Whether a line stayed constant with the others for long, and has kept changing since it left them. */
function stopsResting({ x, y }: Curve, { step, pointsBefore }: Parting): boolean {
  return pointsBefore >= MIN_POINTS_AGREED && keepsChanging(y.subarray(lowerBound(x, step)));
}

/** With two ranks, or where the agreement ends on most at once, nobody can be blamed. */
function judgeAll(tag: string, lines: MemberCurve[]): Evidence[] {
  const partings = lines.slice(1, 9).flatMap((line) => findParting(line, lines[0]) ?? []);
  const lasting = partings.filter((one) => one.pointsBefore >= MIN_POINTS_AGREED && one.shareApart >= 0.97);
  const first = lasting.filter(({ varies }) => varies).sort((a, b) => a.step - b.step)[0];
  if (!first || lasting.length < partings.length) return [];
  const gap = percentage(Math.max(...lasting.map(({ largestGap }) => largestGap)));
  const who = lines.length === 2 ? 'The two ranks' : 'The ranks';
  const statement = `${who} agree exactly on ${tag} until step ${formatCount(first.step)}, then differ by up to ${gap}`;
  return [{ ...describe(tag, lines[0], first), ranks: [], statement }];
}

/** Compares two lines at the steps that both have, and finds the first from which they mostly differ. */
function findParting(line: Curve, other: Curve): Parting | undefined {
  const most = Math.min(line.x.length, other.x.length);
  const [steps, gaps, differences] = [new Float64Array(most), new Float64Array(most), new Float64Array(most)];
  let count = 0;
  for (let i = 0, j = 0; i < line.x.length && j < other.x.length;) {
    if (line.x[i] < other.x[j]) i++;
    else if (line.x[i] > other.x[j]) j++;
    else {
      steps[count] = line.x[i];
      differences[count] = line.y[i] - other.y[j];
      gaps[count] = Math.abs(differences[count]) / Math.max(Math.abs(line.y[i++]), Math.abs(other.y[j++]), 1e-300);
      if (!Number.isNaN(gaps[count])) count++;
    }
  }
  const shareApart = (from: number, to: number): number =>
    gaps.subarray(from, to).reduce((sum, gap) => sum + Number(gap > ROUNDING), 0) / (to - from);
  for (let first = 0; first + MIN_POINTS_APART <= count; first++) {
    if (gaps[first] <= ROUNDING || gaps[first + 1] <= ROUNDING) continue;
    if (shareApart(first, Math.min(count, first + POINTS_JUDGED)) < 0.8) continue;
    const later = gaps.subarray(first, count);
    const largestGap = later.reduce((largest, gap) => Math.max(largest, gap), 0);
    if (largestGap < MIN_GAP) return undefined;
    const varies = differences.subarray(first, count).some((one) => Math.abs(one / differences[first] - 1) > 0.5);
    // A gap that grows from nothing began where it first left zero.
    let start = first;
    while (start > 0 && gaps[start - 1] > 0) start--;
    if (start === 0) start = first;
    return { step: steps[start], pointsBefore: start, largestGap, shareApart: shareApart(first, count), varies };
  }
  return undefined;
}
