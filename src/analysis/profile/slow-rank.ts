import type { Finding } from '../findings/finding';
import { roleOf } from '../findings/roles';
import { lowerMedian, median, upperMedian } from '../findings/statistics';
import { listOf } from '../findings/wording';
import { sumOf, type TraceSummary } from './summary';
import { type Breakdown, breakdownOf, type RankSteps } from './waits';
import { formatTime, formatTimes } from './wording';

// Ranks that meet in collectives keep one pace, so what one spends longer on its own work, the others spend longer in
// collectives. That holds in any process groups, and needs no call to be paired with another: a rank that is late only
// because it waited in another group has spent that time in a collective too.

export interface Verdict {
  /** Those that the rest wait for, the slowest first. Mostly none or one. */
  slowRanks: number[];
  sentence: string;
}

/** In a step, a rank is late if its lead is over this share of the usual wait, and over this share of the step. */
const LEAST_OF_USUAL_WAIT = 0.5;
const LEAST_OF_STEP = 0.05;
/** It must be late in this share of the steps. */
const LEAST_OF_STEPS = 0.75;
/** A lead of less than this share of a step must also be so many standard errors of the ranks' leads, and of the steps. */
const CLEAR_OF_STEP = 0.25;
const LEAST_ERRORS = 5;
/** Its own work must be longer by this share of its lead. Otherwise it only has a faster link, or a group of its own. */
const LEAST_OWN_EXCESS = 0.5;
/** A cause explains at least this share of the lead, and an operator that is named this share of its cause. */
const LEAST_EXPLAINED = 0.4;
const MAX_NAME_LENGTH = 60;

/** Time in collectives that no compute hides. Calls that overlap count once. */
const heldUsIn = ({ communication, waiting }: Breakdown): number => communication + waiting;
const ownUsIn = (time: Breakdown): number => time.total - heldUsIn(time);
const meanOf = (values: readonly number[]): number => sumOf(values, Number) / values.length;

export const hasCollectives = ({ trace }: RankSteps): boolean =>
  trace.summary.steps.some(({ collectives }) => collectives.length > 0);

/** Collectives that match no other rank's are a stage's own, unless some may have been lost. */
function isComparable(rank: RankSteps): boolean {
  const { isCut, damagedPlaces, leftOut } = rank.trace.summary.facts;
  return !isCut && (rank.isPaired || (hasCollectives(rank) && damagedPlaces + leftOut === 0));
}

/** The slow rank is the one that collectives hold up least, by a clear margin (its lead) and step after step. */
export function verdictOn(all: readonly RankSteps[]): Verdict {
  const ranks = all.filter(isComparable);
  const paired = ranks.filter(({ isPaired }) => isPaired);
  const steps = [...(ranks[0]?.steps.keys() ?? [])].filter((step) => ranks.every((rank) => rank.steps.has(step)));
  if (paired.length < 2 || steps.length === 0) return { slowRanks: [], sentence: whyNoVerdict(all) };
  const timesOf = (rank: RankSteps): Breakdown[] => steps.map((step) => rank.steps.get(step) as Breakdown);
  const lacksRanks = ranks.length < Math.max(all.length, worldSizeOf(all));
  const usual = steps.map((step) => {
    const times = ranks.map((rank) => rank.steps.get(step) as Breakdown);
    // Of two middle values, each median takes the healthier, so that up to half the ranks can be slow.
    const heldUs = upperMedian(times.map(heldUsIn));
    const leastHeldUs = times.reduce((least, time) => Math.min(least, heldUsIn(time)), Infinity);
    return {
      heldUs,
      // What looks like transfer may be a wait for a rank that is not seen.
      waitUs: lacksRanks ? heldUs : Math.max(heldUs - leastHeldUs, upperMedian(times.map(({ waiting }) => waiting))),
      ownUs: lowerMedian(times.map(ownUsIn)),
      stepUs: median(times.map(({ total }) => total)),
    };
  });
  const leadsOf = (rank: RankSteps): number[] => timesOf(rank).map((time, at) => usual[at].heldUs - heldUsIn(time));
  const meanLeadOf = (rank: RankSteps): number => meanOf(leadsOf(rank));
  const stepsUs = usual.map(({ stepUs }) => stepUs);
  const scatterUs = Math.sqrt(Math.max(varianceOf(stepsUs), meanOf(ranks.map((rank) => varianceOf(leadsOf(rank))))));
  const leastLeadUs = Math.min(CLEAR_OF_STEP * meanOf(stepsUs), (LEAST_ERRORS * scatterUs) / Math.sqrt(steps.length));
  const isSlow = (rank: RankSteps): boolean => {
    const late = leadsOf(rank).filter(
      (leadUs, at) => leadUs > LEAST_OF_USUAL_WAIT * usual[at].waitUs && leadUs > LEAST_OF_STEP * usual[at].stepUs,
    );
    const ownExcessUs = meanOf(timesOf(rank).map((time, at) => ownUsIn(time) - usual[at].ownUs));
    return (
      late.length >= LEAST_OF_STEPS * steps.length &&
      meanLeadOf(rank) >= leastLeadUs &&
      ownExcessUs >= LEAST_OWN_EXCESS * meanLeadOf(rank)
    );
  };
  const slow = ranks.filter(isSlow).sort((a, b) => meanLeadOf(b) - meanLeadOf(a));
  const per = steps[0] === null ? '' : ' a step';
  if (slow.length === 0) {
    const waited = formatTimes(paired.map((rank) => meansOf(rank).waiting));
    return { slowRanks: [], sentence: `No rank stands out as slow: each waits ${waited}${per} for the others.` };
  }
  const slowRanks = slow.map(({ trace }) => trace.rank);
  const others = ranks.filter((rank) => !slow.includes(rank));
  const subject =
    slow.length > 1
      ? `Ranks ${listOf(slowRanks.map(String))} are slow, rank ${slowRanks[0]} most`
      : `Rank ${slowRanks[0]} is slow`;
  const waiters = others.length > 1 ? 'the others wait' : `rank ${others[0].trace.rank} waits`;
  const wait = `${waiters} ${formatTime(meanLeadOf(slow[0]))}${per} for it`;
  const cause = causeOf(slow[0], others, meanLeadOf(slow[0]), per);
  const sentence = cause
    ? `${subject}: ${cause}, and ${wait}.`
    : `${subject}: ${wait}, and no one part of its time explains that.`;
  return { slowRanks, sentence };
}

/** The most ranks that a trace says its job has, or 0. */
export function worldSizeOf(ranks: readonly RankSteps[]): number {
  return ranks.reduce((most, { trace }) => Math.max(most, trace.summary.facts.worldSize ?? 0), 0);
}

function varianceOf(values: number[]): number {
  const mean = meanOf(values);
  return values.length > 1 ? sumOf(values, (value) => (value - mean) ** 2) / (values.length - 1) : Infinity;
}

function whyNoVerdict(ranks: readonly RankSteps[]): string {
  if (ranks.length < 2) return 'There is one rank’s trace, so no slow rank can be looked for.';
  return `No slow rank can be told: ${ranks.some(hasCollectives) ? 'no two whole traces have the same collectives' : 'these traces hold no collectives'}.`;
}

const meansOf = (rank: RankSteps): Breakdown => breakdownOf(rank) as Breakdown;

/** The part of its step that is furthest above the others'. */
function causeOf(slow: RankSteps, others: RankSteps[], leadUs: number, per: string): string | undefined {
  const [own, theirs] = [meansOf(slow), others.map(meansOf)];
  const [{ part, excessUs }] = (['data', 'compute', 'idle'] as const)
    .map((part) => ({ part, excessUs: own[part] - median(theirs.map((each) => each[part])) }))
    .sort((a, b) => b.excessUs - a.excessUs);
  if (excessUs < LEAST_EXPLAINED * leadUs) return undefined;
  const figures = `${formatTime(own[part])}${per} against ${formatTimes(theirs.map((each) => each[part]))}`;
  if (part === 'data') return `its DataLoader takes ${figures}`;
  const hasGpu = slow.trace.summary.gpu !== null;
  const name = greatestExcess(slow, others, part === 'compute' && hasGpu ? 'kernels' : 'operators', excessUs);
  const lead = part === 'compute' ? 'its compute takes' : hasGpu ? 'its GPU is idle for' : 'it runs no operator for';
  return `${lead} ${figures}${name ? `, much of the excess in ${name}` : ''}`;
}

/** The operator or kernel that holds much of that part's excess, if one does. */
function greatestExcess(
  slow: RankSteps,
  others: RankSteps[],
  table: 'operators' | 'kernels',
  excessUs: number,
): string | undefined {
  const perStep = (summary: TraceSummary): Map<string, number> =>
    new Map(summary[table].map(({ name, selfUs }) => [name, selfUs / summary.steps.length]));
  const theirs = others.map(({ trace }) => perStep(trace.summary));
  const [greatest] = [...perStep(slow.trace.summary)]
    .filter(([, timeUs]) => timeUs >= LEAST_EXPLAINED * excessUs)
    .map(([name, timeUs]) => ({ name, overUs: timeUs - median(theirs.map((each) => each.get(name) ?? 0)) }))
    .sort((a, b) => b.overUs - a.overUs);
  if (!greatest || greatest.overUs < LEAST_EXPLAINED * excessUs) return undefined;
  return greatest.name.length > MAX_NAME_LENGTH ? `${greatest.name.slice(0, MAX_NAME_LENGTH)}…` : greatest.name;
}

/** Whether a finding in the scalars says that some ranks are slow. */
export function blamesSlowness({ kind, ranks, tags }: Finding): boolean {
  const isTiming = (tag: string): boolean => ['time', 'wait', 'throughput'].includes(roleOf(tag));
  return (
    ranks.length > 0 && ['outlier', 'intermittent', 'moving-straggler', 'drift'].includes(kind) && tags.some(isTiming)
  );
}
