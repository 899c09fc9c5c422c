import { lowerBound } from '../../model/columns';
import { formatCount } from '../format-number';
import type { Detector, Evidence, MemberCurve, TagData } from './detector';
import type { GroupData } from './finding';
import { ranksByHost } from './hosts';
import { fromLevel } from './levels';
import { fitShift, fitSlope, isRecovery, type Shift, type Slope } from './shapes';
import { median } from './statistics';
import { isTiming } from './timings';
import {
  crossingStep,
  mayHaveChanged,
  NOISY,
  standardError,
  strayingOf,
  type Track,
  trackOf,
  typicalNoise,
} from './track';
import type { Windows } from './windows';
import { blame, comparison, stepsFrom } from './wording';

// Finds a rank that kept pace with the others and then leaves them. Its gap to them is fitted with two shapes, and the
// better fit is judged:
//
//   ____|‾‾‾‾  or  __|‾‾|__     a shift, which lasts or passes: `outlier`
//   _____/                      a slope: `drift`
//
// A change must be large, as a factor, and certain, in standard errors of the healthy ranks' noise. Both bars are
// higher for a "doubtful" change, of a sort that healthy jobs show too. docs/findings.md has them as a table.

const MIN_STANDARD_ERRORS = 7.5;
/** For a lasting rise to double or more. */
const MIN_LARGE_STANDARD_ERRORS = 5.75;
/** For a shift that passes, since noise comes in bursts, and for a downward one, since waits have a long low tail. */
const MIN_DOUBTFUL_STANDARD_ERRORS = 10;
const MIN_LASTING_POINTS = 30;
/** A fall that passes must last this share of the log, since any rank that is slowest for a moment waits least. */
const MIN_DIP_SHARE = 0.05;
const MIN_SHIFT_WINDOWS = 3;
const MIN_SLOPE_WINDOWS = 4;
const MIN_SHIFT = Math.log(1.35);
/** For a shift that passes, a downward one, and one in a gauge or a converging tag: all happen in healthy jobs. */
const MIN_DOUBTFUL_SHIFT = Math.log(1.9);
/** For a timing so steady that the shift is ten times its noise. */
const MIN_CLEAR_SHIFT = Math.log(1.2);
const MIN_CLEAR_PASSING_SHIFT = Math.log(1.5);
/** No burst of noise is this large, so such a shift needs no extra proof even if it passes. */
const VAST_SHIFT = Math.log(5);
const MIN_SHIFT_BETWEEN_RUNS = Math.log(2.5);
const MIN_GROWTH = Math.log(1.03);
const MIN_CONVERGING_GROWTH = Math.log(3);
/** While the others go on falling, this much of a rise shows that the rank has turned, and not merely levelled off. */
const MIN_CONVERGING_RISE = Math.log(1.5);
/** Ranks fan out while a loss converges, each to the floor of its own data. A fault comes after they have settled. */
const MIN_SETTLED_POINTS = 40;
/** How many windows on either side of an onset show whether the rank itself moved. */
const NEAR = 5;

interface Suspect extends Track {
  group: GroupData;
  tag: string;
  lines: MemberCurve[];
  line: number;
  windows: Windows;
  role: TagData['role'];
  isTiming: boolean;
}

export function detectDepartures(group: GroupData): Detector {
  const evidence: Evidence[] = [];
  return {
    inspect(data) {
      const { tag, role, lines, windows } = data;
      if (!windows) return;
      const own: Evidence[] = [];
      const noise = typicalNoise(windows);
      for (let line = 0; line < lines.length; line++) {
        if (!mayHaveChanged(windows, line, noise)) continue;
        const suspect = {
          ...trackOf(windows, lines, line),
          group,
          tag,
          lines,
          line,
          windows,
          role,
          isTiming: isTiming(data),
        };
        const shift = fitShift(suspect.gaps, MIN_SHIFT_WINDOWS);
        const slope = fitSlope(suspect.gaps, MIN_SLOPE_WINDOWS);
        const isSlope = slope && slope.explained > (shift?.explained ?? 0);
        const found = (isSlope && judgeSlope(suspect, slope)) || (shift && judgeShift(suspect, shift));
        if (found) own.push(found);
      }
      if (own.length > 0) evidence.push(...own, ...restOfHosts(group, data, own));
    },
    conclude: () => evidence,
  };
}

/** If half of a machine's ranks turned slow, its other ranks are blamed too, given half of that shift. */
function restOfHosts(group: GroupData, { lines, windows }: TagData, found: Evidence[]): Evidence[] {
  const rises = new Map(
    found.filter(({ kind, isIndirect }) => kind === 'outlier' && !isIndirect).map((one) => [one.ranks[0], one]),
  );
  if (!windows || rises.size < 2) return [];
  return [...ranksByHost(group).values()].flatMap((ranks) => {
    const [model, ...more] = ranks.flatMap((rank) => rises.get(rank) ?? []);
    if (!model || 2 * (more.length + 1) < ranks.length) return [];
    const [from, to] = [model.step ?? 0, model.endStep ?? Infinity].map((step) => lowerBound(windows.starts, step));
    return lines.flatMap(({ member }, line) => {
      const { rank } = group.members[member];
      if (rises.has(rank) || !ranks.includes(rank)) return [];
      const gaps = windows.gaps.subarray(line * windows.count, (line + 1) * windows.count);
      return median(gaps, from, to) - median(gaps, 0, from) >= model.strength / 2 ? { ...model, ranks: [rank] } : [];
    });
  });
}

function judgeShift(suspect: Suspect, { from, to }: Shift): Evidence | undefined {
  const { gaps, own, others, windows, windowAt, lines, line, group } = suspect;
  const before = median(gaps, 0, from);
  const after = median(gaps, from, to);
  const direction = Math.sign(after - before);
  const size = Math.abs(after - before);
  const passes = to < gaps.length - 1;
  const isGauge = suspect.roughness < NOISY && !suspect.isTiming;
  const isBrief = (to - from) * windows.pointsEach < MIN_LASTING_POINTS;
  const isDoubtful =
    passes || isBrief || isGauge || suspect.isConverging || (direction < 0 && size < 8 * suspect.noise.deviation);
  const isClear = suspect.isTiming && direction > 0 && !isBrief && size >= 10 * suspect.noise.deviation;
  const leastInRanks = isClear
    ? passes
      ? MIN_CLEAR_PASSING_SHIFT
      : MIN_CLEAR_SHIFT
    : isDoubtful
      ? MIN_DOUBTFUL_SHIFT
      : MIN_SHIFT;
  const least = group.areRanks ? leastInRanks : MIN_SHIFT_BETWEEN_RUNS;
  if (
    !(size >= Math.max(least, strayingOf(suspect))) ||
    size < 2 * suspect.noise.deviation ||
    isRecovery(before, after)
  )
    return undefined;
  if ((passes || direction < 0) && isBrief) return undefined;
  if (passes && direction < 0 && to - from < MIN_DIP_SHARE * gaps.length) return undefined;
  // A gauge that steps up early is an allocation while the job warms up.
  if (isGauge && from < gaps.length / 8) return undefined;
  const residuals = gaps.map((gap, index) => gap - (index >= from && index < to ? after : before));
  const errors = size / standardError(suspect.noise, residuals, to - from, lines.length);
  const needed =
    (passes && size < VAST_SHIFT) || direction < 0 ? MIN_DOUBTFUL_STANDARD_ERRORS : errorsForRise(suspect, size);
  if (!(errors >= needed + cautionFor(group))) return undefined;

  const ownBefore = median(own, from - NEAR, from);
  const ownRise = median(own, from, Math.min(to, from + NEAR)) - ownBefore;
  const hasMoved = direction * ownRise >= size / 2;
  // A straggler's own waiting time may stay as it was, while that of all the others rises.
  const waitsLeast = direction < 0 && !isGauge && lines.length > 2 && Math.abs(before) < size / 3 && group.areRanks;
  if (!hasMoved && !waitsLeast) return undefined;
  if (suspect.isConverging && !(hasMoved && direction > 0 && hasSettled(suspect, from))) return undefined;

  const rise = hasMoved ? ownRise : direction * size;
  // Where the rank stayed put, its own points do not show the onset, but those of any other line do.
  const [shown, change] = hasMoved ? [lines[line], rise] : [lines[(line + 1) % lines.length], -rise];
  const step = crossingStep(shown, windows, windowAt[from], ownBefore + change / 2, change);
  const back = passes ? crossingStep(shown, windows, windowAt[to], ownBefore + change / 2, -change) : undefined;
  const endStep = back === undefined ? undefined : Math.max(step, shown.x[lowerBound(shown.x, back) - 1] ?? step);
  const { ranks, subject, others: whose } = blame(group, suspect.tag, lines, line);
  const reference = median(others, from, to);
  const describe = (gap: number, against: string): string =>
    comparison(fromLevel(reference + gap, windows.scale), fromLevel(reference, windows.scale), against);
  const earlier = Math.abs(before) > size / 3 ? `, and was ${describe(before, 'their level')} before` : '';
  return {
    kind: 'outlier',
    ranks,
    tags: [suspect.tag],
    step,
    endStep,
    statement: `${subject} is ${describe(after, whose)} ${stepsFrom(step, endStep)}${earlier}`,
    view: { mode: 'overlay' },
    // A cause is usually too high: what is too low, such as a wait or a throughput, follows from it.
    strength: direction > 0 ? size : size / (1 + size) / 4,
    slack: 2 * (windows.starts[1] - windows.starts[0]),
    isIndirect: direction < 0 || suspect.role === 'wait',
  };
}

function judgeSlope(suspect: Suspect, { from, base, perWindow }: Slope): Evidence | undefined {
  const { gaps, own, others, windows, windowAt, lines, line, group } = suspect;
  const length = gaps.length - from;
  const direction = Math.sign(perWindow);
  const size = Math.abs(perWindow) * length;
  const least = suspect.isConverging
    ? MIN_CONVERGING_GROWTH
    : Math.min(MIN_SHIFT, Math.max(MIN_GROWTH, 4 * suspect.roughness));
  if (!group.areRanks || size < Math.max(least, strayingOf(suspect)) || isRecovery(base, base + direction * size))
    return undefined;
  if (suspect.isConverging && !(direction > 0 && hasSettled(suspect, from))) return undefined;
  const residuals = gaps.map((gap, index) => gap - perWindow * Math.max(0, index - from + 1));
  // A slope's mean height is half of its last.
  const error = standardError(suspect.noise, residuals, length, lines.length);
  const needed = (direction > 0 ? errorsForRise(suspect, size) : MIN_STANDARD_ERRORS) + cautionFor(group);
  if (!(size / 2 >= needed * error) || !isSteady(gaps.subarray(from), direction * size)) return undefined;

  const riseOf = (levels: Float64Array): number =>
    median(levels, levels.length - (length > 8 ? 3 : 1)) - median(levels, from - 2, Math.max(1, from + 1));
  // Where all move a long way, as an accuracy or a counter does, a small difference in pace is natural.
  const hasMoved = direction * riseOf(own) >= Math.min(size / 2, suspect.isConverging ? MIN_CONVERGING_RISE : Infinity);
  if (!hasMoved || Math.abs(riseOf(others)) > 1.5 * size) return undefined;

  const valueAt = (levels: Float64Array, index: number): number => fromLevel(levels[index], windows.scale);
  const [value, reference] = [own, others].map((levels) => valueAt(levels, levels.length - 1));
  // The same growth on two unlike sizes changes their ratio, but not their difference.
  const widening = value - reference - (valueAt(own, from) - valueAt(others, from));
  if (direction * widening < (size / 4) * Math.min(Math.abs(value), Math.abs(valueAt(own, from)))) return undefined;

  const step = windows.starts[windowAt[from]];
  const { ranks, subject, others: whose } = blame(group, suspect.tag, lines, line);

  const course = `${direction > 0 ? 'grows' : 'falls'} steadily from about step ${formatCount(step)}`;
  return {
    kind: 'drift',
    ranks,
    tags: [suspect.tag],
    step,
    statement: `${subject} ${course}, and in the end is ${comparison(value, reference, whose)}`,
    view: { mode: 'difference' },
    strength: direction > 0 ? size : size / (1 + size) / 4,
    slack: (windows.starts[windows.count] - step) / 8,
    isIndirect: direction < 0,
  };
}

function errorsForRise({ isConverging }: Suspect, size: number): number {
  return size >= MIN_DOUBTFUL_SHIFT && !isConverging ? MIN_LARGE_STANDARD_ERRORS : MIN_STANDARD_ERRORS;
}

/** Extra standard errors to ask for: the more lines there are, the more chances noise has to look like a fault. */
function cautionFor({ members, tags }: GroupData): number {
  return Math.max(0, Math.log10((members.length * tags.length) / 100));
}

function hasSettled({ windows }: Suspect, from: number): boolean {
  return from * windows.pointsEach >= MIN_SETTLED_POINTS;
}

/** Whether the gap grows through all four quarters. A jump or two fails this, and so does growth that levels off. */
function isSteady(gaps: Float64Array, rise: number): boolean {
  const edge = (quarter: number): number => Math.round((quarter * gaps.length) / 4);
  const quarters = [0, 1, 2, 3].map((quarter) => median(gaps, edge(quarter), edge(quarter + 1)));
  return [1, 2, 3].every((quarter) => (quarters[quarter] - quarters[quarter - 1]) / rise >= 0.07);
}
