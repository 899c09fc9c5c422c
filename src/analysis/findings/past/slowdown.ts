import { formatCount, formatDuration, formatNumber } from '../../format-number';
import type { Curve } from '../../series/curve';
import type { Evidence } from '../detector';
import type { Waiting } from '../finding';
import { isWholeStep } from '../roles';
import { fitShift, fitSlope } from '../shapes';
import { jitterOf, median, spacingOf, spreadOf } from '../statistics';
import { factorOf, stepsFrom } from '../wording';
import { blocksOf, crossingIn, levelBetween } from './blocks';
import { curveIn, type JobLog, paceIn, tagsAs } from './job-log';
import { isWorkloadGrowth } from './planned';

// Finds where a job's steps begin to take longer, at once or by degrees. The pace is cut into blocks, whose medians are
// fitted with a jump or a slope as a rank's gap is (`shapes.ts`). Steps that take longer because they do more work are
// no slowdown.

const MIN_POINTS = 30;
/** A median of five passes over two pauses for evaluation or a checkpoint. */
const BLOCK_POINTS = 5;
const MAX_BLOCKS = 100;
/** This many blocks are needed before a slowdown, to know the usual pace, and as many within it. */
const MIN_BLOCKS = 3;
const MIN_SIZE = Math.log(1.15);
/** For one that passes, or comes by degrees: shared machines have their busy hours. */
const MIN_DOUBTFUL_SIZE = Math.log(1.25);
const MIN_GRADUAL_SIZE = Math.log(1.5);
/** In deviations of the blocks' levels, so a pace that wanders needs a larger slowdown, however long the log. */
const MIN_DEVIATIONS = 7;
const MIN_SECONDS_LOST = 2;
const MIN_PASSING_SECONDS_LOST = 30;
const MAX_PACE_TAGS = 3;

interface Slowing {
  step: number;
  endStep?: number;
  /** The logarithm of its factor. */
  size: number;
  isGradual?: boolean;
  slack: number;
}

/** Steps that take longer than they did: by the wall times, or else by a tag that tells the pace. */
export function* findSlowdown(job: JobLog): Waiting<Evidence | undefined> {
  if (!job.tags.some(({ points }) => points >= MIN_POINTS)) return undefined;
  const clock = yield* paceIn(job);
  const byClock = clock && slowingIn(clock.curve, 1);
  const paces = [
    ...tagsAs(job, 'throughput', MIN_POINTS),
    ...tagsAs(job, 'time', MIN_POINTS).filter(({ tag }) => isWholeStep(tag)),
  ];
  // Set once a tag agrees with the wall times. It may show only part of the change, if it is averaged since the start.
  let isSeconded = false;
  let found: Evidence | undefined;
  for (const logged of paces.slice(0, MAX_PACE_TAGS)) {
    const [curve, sign] = [yield* curveIn(job, logged), logged.role === 'time' ? 1 : -1];
    const slowing = byClock ?? slowingIn(curve, sign);
    if (!slowing) continue;
    const [before, during] = levelsAround(curve, slowing);
    const share = (sign * Math.log(during / before)) / slowing.size;
    // Longer steps at the same throughput do more work.
    if (sign < 0 && share < 0.05) return undefined;
    isSeconded = true;
    if (!(share > 0.5)) continue;
    const change = `${sign > 0 ? 'rises' : 'falls'} from ${formatNumber(before, 3)} to ${formatNumber(during, 3)}`;
    found = describe(slowing, logged.tag, `${logged.tag} ${change}`);
    break;
  }
  // An agent's episodes grow longer as it learns.
  if (!found && byClock && (isSeconded || !job.tags.some(({ tag }) => /episod|reward|return/i.test(tag)))) {
    const [before, during] = levelsAround(clock.curve, byClock).map(formatDuration);
    found = describe(byClock, clock.tag, `by the wall times, a step takes ${during} instead of ${before}`);
    found.view.isInWallTimes = true;
  }
  if (!found || beginsWithNewTags(job, found) || (clock && isTrifling(clock.curve, found))) return undefined;
  return (yield* isWorkloadGrowth(job, found, Math.exp(found.strength))) ? undefined : found;
}

function isTrifling(pace: Curve, { step, endStep, strength }: Evidence): boolean {
  const [first, last] = [step ?? NaN, endStep ?? pace.x[pace.x.length - 1]];
  const lost = (last - first) * levelBetween(pace, first, last) * (1 - Math.exp(-strength));
  return lost < (endStep === undefined ? MIN_SECONDS_LOST : MIN_PASSING_SECONDS_LOST);
}

/**
 * Whether new losses begin with it, which means more work: an agent has filled its buffer, or a second model joins in.
 */
function beginsWithNewTags({ tags }: JobLog, { step, slack }: Evidence): boolean {
  return tags.some(
    ({ role, firstStep, points }) =>
      (role === 'loss' || role === 'contested') && points >= MIN_POINTS && Math.abs(firstStep - (step ?? NaN)) <= slack,
  );
}

/** A curve's median before a change and during it. For a gradual change, the second is over its last tenth. */
export function levelsAround(
  curve: Curve,
  { step, endStep = Infinity, isGradual }: Pick<Slowing, 'step' | 'endStep' | 'isGradual'>,
): number[] {
  const last = curve.x[curve.x.length - 1];
  return [
    levelBetween(curve, -Infinity, step - 1),
    levelBetween(curve, isGradual ? last - (last - step) / 10 : step, endStep),
  ];
}

function describe({ step, endStep, size, isGradual, slack }: Slowing, tag: string, figures: string): Evidence {
  const factor = factorOf(Math.exp(size));
  const course = isGradual
    ? `slows by degrees from about step ${formatCount(step)}, to ${factor} its time per step`
    : `is ${factor} slower ${stepsFrom(step, endStep)}`;
  const statement = `the job ${course}: ${figures}`;
  return {
    kind: 'slowdown',
    ranks: [],
    tags: [tag],
    step,
    endStep,
    statement,
    view: { mode: 'overlay' },
    strength: size,
    slack,
  };
}

/** `sign` is 1 for a time, and -1 for a throughput. */
function slowingIn({ x, y }: Curve, sign: number): Slowing | undefined {
  if (y.length < MIN_POINTS) return undefined;
  const blocks = blocksOf(y, Math.min(MAX_BLOCKS, Math.floor(y.length / BLOCK_POINTS)));
  const { edges } = blocks;
  const levels = blocks.levels.map((level) => sign * Math.log(level));
  if (!levels.every(Number.isFinite) || Math.max(...levels) - Math.min(...levels) < MIN_SIZE) return undefined;
  // A slow start would pass for the usual pace.
  let start = 0;
  while (start < levels.length / 8 && levels[start] > median(levels, 0, levels.length >> 2) + MIN_SIZE / 2) start++;
  const usual = median(levels, start, start + MIN_BLOCKS);
  const gaps = levels.map((level, block) => (block < start ? 0 : level - usual));
  const slack = edges[1] * spacingOf(x);
  const [shift, slope] = [fitShift(gaps, MIN_BLOCKS), fitSlope(gaps, gaps.length / 3)];
  if (slope && slope.explained > (shift?.explained ?? 0)) {
    const size = slope.perWindow * (gaps.length - slope.from);
    const residuals = gaps.map((gap, block) => gap - slope.perWindow * Math.max(0, block - slope.from + 1));
    const quarters = blocksOf(gaps.subarray(slope.from), 4).levels;
    const isSteady = [1, 2, 3].every((quarter) => quarters[quarter] - quarters[quarter - 1] > size / 10);
    const isClear = isSteady && size >= Math.max(MIN_GRADUAL_SIZE, 3 * MIN_DEVIATIONS * spreadOf(residuals));
    return isClear ? { step: x[edges[Math.max(1, slope.from)]], size, isGradual: true, slack } : undefined;
  }
  if (!shift || shift.from - start < MIN_BLOCKS) return undefined;
  const { from, to } = shift;
  const [earlier, inside] = [levels.subarray(start, from), levels.subarray(from, to)];
  const [before, size] = [median(earlier), median(inside) - median(earlier)];
  const passes = to < levels.length && median(levels, to) < before + size / 2;
  const outside = Float64Array.of(...earlier, ...(passes ? levels.subarray(to) : []));
  // A slowed job is often noisier too, which counts for less. Few blocks may agree by luck.
  const noise = Math.max(spreadOf(outside), spreadOf(inside) / 2, jitterOf(levels)) * (1 + 2 / outside.length);
  if (!(size >= Math.max(passes ? MIN_DOUBTFUL_SIZE : MIN_SIZE, MIN_DEVIATIONS * noise))) return undefined;
  // A pace that was already rising in steps is a planned ramp of the batch size.
  if (median(earlier, earlier.length - 2) - median(earlier, 0, 2) > Math.max(MIN_SIZE, size / 4)) return undefined;
  const halfway = levels.subarray(start).filter((level) => Math.abs(level - before - size / 2) < 0.35 * size);
  if (from < levels.length / 5 && !passes && halfway.length > 1) return undefined;
  const middle = Math.exp(sign * (before + size / 2));
  const crossing = (block: number, direction: number): number =>
    crossingIn(y, [edges[block - 1], edges[block + 1]], middle, direction);
  return {
    step: x[crossing(from, sign)],
    endStep: passes ? x[crossing(to, -sign) - 1] : undefined,
    size,
    slack,
  };
}
