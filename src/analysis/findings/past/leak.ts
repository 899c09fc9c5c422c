import { formatCount, formatNumber } from '../../format-number';
import type { Curve } from '../../series/curve';
import type { Evidence } from '../detector';
import type { Waiting } from '../finding';
import { fitSlope } from '../shapes';
import { jitterOf, median, scatterOf } from '../statistics';
import { blocksOf } from './blocks';
import { curveIn, type JobLog, tagsAs } from './job-log';
import { isWorkloadGrowth } from './planned';

const MIN_POINTS = 30;
const BLOCKS = 40;
const MAX_TAGS = 12;
/** Caches and fragments add a few percent to a healthy job. */
const MIN_GROWTH = 0.1;
const MIN_DEVIATIONS = 8;
/** The growth must go on for this share of the log. */
const MIN_SHARE = 0.25;
/**
 * Each fifth of that time must add this share of the growth. A settling allocator or a few large allocations do not.
 */
const MIN_FIFTH = 0.08;
/**
 * Where no name tells anything, memory must be told from a counter: it grows evenly overall, but by uneven amounts, and
 * from a high base.
 */
const MIN_UNNAMED_FIFTH = 0.16;
const MAX_UNNAMED_GROWTH = 3;
const MIN_UNEVENNESS = 0.05;
const MAX_UNNAMED_NOISE = 0.005;

/** Memory that grows steadily to the end. */
export function* findLeak(job: JobLog): Waiting<Evidence | undefined> {
  const namesTell = job.tags.some(({ role }) => role !== 'unknown');
  const leaks: Evidence[] = [];
  for (const logged of tagsAs(job, namesTell ? 'memory' : 'unknown', MIN_POINTS).slice(0, MAX_TAGS)) {
    const leak = judge(logged.tag, yield* curveIn(job, logged), namesTell);
    if (leak) leaks.push(leak);
  }
  const [leak] = leaks.sort((a, b) => b.strength - a.strength);
  if (!leak || (yield* isWorkloadGrowth(job, leak, Math.exp(leak.strength / 2)))) return undefined;
  return { ...leak, tags: leaks.map(({ tags }) => tags[0]) };
}

function judge(tag: string, { x, y }: Curve, isNamed: boolean): Evidence | undefined {
  if (y.length < MIN_POINTS) return undefined;
  const { levels, edges } = blocksOf(y, Math.min(BLOCKS, Math.floor(y.length / 3)));
  // The first block holds the allocations of the start.
  const slope = fitSlope(levels.subarray(1), Math.max(5, MIN_SHARE * levels.length));
  if (!slope) return undefined;
  const from = Math.max(1, slope.from);
  const growing = levels.subarray(from);
  const [base, last] = [growing[0], growing[growing.length - 1]];
  const growth = last - base;
  if (!(base > 0 && growth >= Math.max(MIN_GROWTH * base, MIN_DEVIATIONS * jitterOf(growing)))) return undefined;
  const levelAt = (fifth: number): number => {
    const at = (fifth * (growing.length - 1)) / 5;
    return growing[Math.floor(at)] + (at % 1) * (growing[Math.ceil(at)] - growing[Math.floor(at)]);
  };
  const least = (isNamed ? MIN_FIFTH : MIN_UNNAMED_FIFTH) * growth;
  if ([1, 2, 3, 4, 5].some((fifth) => levelAt(fifth) - levelAt(fifth - 1) < least)) return undefined;
  if (!isNamed) {
    const recent = Float64Array.from(y.subarray(-200));
    const noise = scatterOf(recent.subarray(1).map((value, index) => value - recent[index])).deviation;
    const unevenness = noise / (growth / (y.length - edges[from]));
    if (y.length < 2 * MIN_POINTS || noise > MAX_UNNAMED_NOISE * last) return undefined;
    const isShareOrCount = last <= 1 || (last < 100 && Number.isInteger(last));
    if (isShareOrCount || growth > MAX_UNNAMED_GROWTH * base || unevenness < MIN_UNEVENNESS) return undefined;
  }
  const first = slope.from <= 1 ? 0 : edges[from];
  const [was, is] = [median(y, first, first + 5), median(y, y.length - 3)].map((value) => formatNumber(value, 3));
  return {
    kind: 'leak',
    ranks: [],
    tags: [tag],
    step: x[first],
    statement: `${tag} grows steadily from ${was} at step ${formatCount(x[first])} to ${is} at the end${isNamed ? '' : ', as leaking memory does'}`,
    view: { mode: 'overlay' },
    strength: Math.log(last / base),
    slack: (x[x.length - 1] - x[first]) / 8,
  };
}
