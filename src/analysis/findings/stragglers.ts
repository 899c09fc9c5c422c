import { formatCount, plural } from '../format-number';
import { quantileInPlace } from '../series/select';
import type { Detector, Evidence, TagData } from './detector';
import type { GroupData } from './finding';
import { fromLevel } from './levels';
import { valueAt } from './past/job-log';
import { isChore } from './roles';
import { jitterOf, lowerMedian, median, spacingOf, spreadOf } from './statistics';
import { isTiming } from './timings';
import { isFalling } from './track';
import type { Windows } from './windows';
import { factorOf, listOf, percentage } from './wording';

// Finds slow ranks that the medians of windows would hide: one that is slow only on some steps (`intermittent`), or
// several that are slow in turn (`moving-straggler`). So a timing is compared with the other ranks step by step.

const MIN_POINTS = 30;
/** A longer log is sampled. */
const MAX_POINTS = 4000;
const MAX_CELLS = 600_000;
/** The usual time of a step is the median of this many ranks'. */
const REFERENCE_LINES = 5;
/** A step is slow from this factor over the other ranks' same step, and this many deviations. */
const MIN_EXCESS = Math.log(1.3);
const MIN_DEVIATIONS = 4;

/** A straggler moves if this many take turns, each for some points, so that mostly one of them is slow. */
const MIN_TURNS = 3;
const MIN_TURN_POINTS = 4;
const MIN_COVERED_SHARE = 0.5;
const MIN_LOG_SHARE = 0.2;
const MAX_OVERLAP = 1.2;

/** Every rank has its pauses. One is slow now and then if it has this many, and this many times the others'. */
const MIN_SLOW_POINTS = 10;
const MIN_SLOW_SHARE = 0.025;
const MIN_SPELLS = 5;
const MIN_LEAD = 5;
/** This share of its steps must be as fast as the others'. Otherwise the rank is simply slow, and noisy. */
const MIN_NORMAL_SHARE = 0.2;
/** Rank 0 saves and reports at fixed intervals, so it is spared if this share of its slow spells are evenly spaced. */
const REGULAR_SHARE = 0.6;

/** One line beside the others, step by step. */
interface Lag {
  rank: number;
  label: string;
  /** Logarithms of its factor over the others, less its usual one. */
  excess: Float64Array;
  /** The indices of its slow points, and of the first and last point of each run of them. */
  slow: number[];
  spells: [number, number][];
}

/** All ranks of one timing, at the same sample of steps. */
interface Race {
  tag: string;
  steps: Float64Array;
  noise: number;
  lags: Lag[];
}

export function detectStragglers(group: GroupData): Detector {
  const evidence: Evidence[] = [];
  return {
    inspect(data) {
      const { tag, role, lines, windows } = data;
      if (!group.areRanks || !windows || lines.length < 3 || windows.count * windows.pointsEach < MIN_POINTS) return;
      const mayBeTiming = role === 'time' || (role === 'unknown' && !windows.scale.isWhole && !isFalling(windows));
      const race = mayBeTiming && hasTallPeaks(windows) && !isChore(tag) ? raceOf(group, data) : undefined;
      const moving = race && judgeMoving(race);
      if (race) evidence.push(...(moving ? [moving] : race.lags.flatMap((lag) => judgeIntermittent(race, lag) ?? [])));
    },
    conclude() {
      // Other ranks' waits are uneven on the same steps, so only the strongest tag, or the same ranks, are reported.
      const [worst] = evidence.toSorted((a, b) => b.strength - a.strength);
      return evidence.filter(({ tags, ranks }) => tags[0] === worst.tags[0] || `${ranks}` === `${worst.ranks}`);
    },
  };
}

/** A quick test of whether enough windows have a slow step at all. */
function hasTallPeaks({ peaks, centre, count, scale }: Windows): boolean {
  let tall = 0;
  for (let window = 1; window < count; window++) {
    const bar = fromLevel(centre[window] + MIN_EXCESS, scale);
    for (let cell = window; cell < peaks.length; cell += count) if (peaks[cell] > bar) tall++;
  }
  return tall >= MIN_TURNS;
}

function raceOf(group: GroupData, data: TagData): Race | undefined {
  const { tag, lines } = data;
  const { x } = lines.reduce((a, b) => (b.x.length > a.x.length ? b : a));
  const count = Math.min(x.length, MAX_POINTS, Math.max(100, Math.floor(MAX_CELLS / lines.length)));
  // Uneven, so that nothing periodic keeps time with the sample.
  const picks = Array.from({ length: count }, (_, at) =>
    Math.floor(((at + (count < x.length ? (at * at * 0.618034) % 1 : 0)) * x.length) / count),
  );
  const steps = Float64Array.from(picks, (index) => x[index]);
  const references = Array.from(
    { length: Math.min(REFERENCE_LINES, lines.length) },
    (_, at) => lines[Math.floor((at * lines.length) / Math.min(REFERENCE_LINES, lines.length))],
  );
  const usual = steps.map((step, at) => median(references.map((line) => valueAt(line, step, picks[at]))));
  if (!usual.every((value) => !(value <= 0))) return undefined;
  const excesses = lines.map((line) => steps.map((step, at) => Math.log(valueAt(line, step, picks[at]) / usual[at])));
  // Noise is measured between pairs of lines, since a line is often the median itself, and then has no excess.
  const pairs = excesses
    .slice(0, 9)
    .map((own, line) => own.map((value, at) => value - excesses[(line + 1) % lines.length][at]));
  // A tag that is not known to be a timing may wander, and its wandering then counts as noise.
  const noise = lowerMedian(pairs.map(isTiming(data) ? jitterOf : spreadOf)) / Math.SQRT2;
  if (!(noise > 0)) return undefined;
  const bar = Math.max(MIN_EXCESS, MIN_DEVIATIONS * noise);
  const lags = excesses.map((own, line): Lag => {
    const known = own.filter(Number.isFinite);
    // Its usual excess is judged from its faster steps, since it may be slow on most. It is never below 0, or a rank
    // that is fast at times would seem slow at all others.
    const offset = Math.max(0, quantileInPlace(known, known.length, 0.16) + noise);
    const lag: Lag = {
      ...group.members[lines[line].member],
      excess: own.map((value) => value - offset),
      slow: [],
      spells: [],
    };
    lag.excess.forEach((value, at) => {
      if (!(value >= bar)) return;
      const spell = lag.spells.at(-1);
      if (spell?.[1] === at - 1) spell[1] = at;
      else lag.spells.push([at, at]);
      lag.slow.push(at);
    });
    return lag;
  });
  return { tag, steps, noise, lags };
}

function judgeMoving({ tag, steps, lags }: Race): Evidence | undefined {
  const turns = lags
    .flatMap((lag) => turnsOf(lag).map(([from, to]) => ({ lag, from, to })))
    .sort((a, b) => a.from - b.from);
  const slowed = [...new Set(turns.map(({ lag }) => lag))];
  if (slowed.length < 2 || turns.length < (slowed.length < MIN_TURNS ? 2 * MIN_TURNS : MIN_TURNS)) return undefined;
  const covered = new Set(turns.flatMap(({ from, to }) => Array.from({ length: to - from + 1 }, (_, at) => from + at)));
  const total = turns.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const [first, last] = [turns[0].from, Math.max(...turns.map(({ to }) => to))];
  const least = Math.max(MIN_COVERED_SHARE * (last - first + 1), MIN_LOG_SHARE * steps.length);
  if (covered.size < least || total > MAX_OVERLAP * covered.size) return undefined;
  const size = median(turns.map(({ lag, from, to }) => median(lag.excess, from, to + 1)));
  const length = median(turns.map(({ from, to }) => to - from + 1)) * spacingOf(steps);
  const step = steps[first <= 1 ? 0 : first];
  const order = listOf(slowed.map(({ label }) => label));
  return {
    kind: 'moving-straggler',
    ranks: slowed.map(({ rank }) => rank).sort((a, b) => a - b),
    tags: [tag],
    step,
    statement: `The straggler moves: from step ${formatCount(step)}, ${tag} is ${factorOf(Math.exp(size))} the other ranks' on ${order} in turn, for about ${plural(Math.round(length), 'step')} each`,
    namesRanks: true,
    view: { mode: 'overlay' },
    strength: size,
    slack: length,
  };
}

/** Joins slow spells across brief or slight dips, which noise causes, and keeps those long enough to be a turn. */
function turnsOf({ spells, excess }: Lag): [number, number][] {
  const turns: [number, number][] = [];
  for (const [from, to] of spells) {
    const turn = turns.at(-1);
    if (turn && from - turn[1] <= 6 && (from - turn[1] === 2 || median(excess, turn[1] + 1, from) > excess[from] / 2))
      turn[1] = to;
    else turns.push([from, to]);
  }
  return turns.filter(([from, to]) => to - from + 1 >= MIN_TURN_POINTS);
}

function judgeIntermittent(
  { tag, steps, noise, lags }: Race,
  { rank, excess, slow, spells }: Lag,
): Evidence | undefined {
  if (slow.length < MIN_SLOW_POINTS || spells.length < MIN_SPELLS) return undefined;
  // The worst quarter of the ranks may share this one's host, so it is compared with the worst of the rest.
  const counts = lags.map((lag) => lag.slow.length).sort((a, b) => b - a);
  if (slow.length < MIN_LEAD * (counts[Math.max(1, counts.length >> 2)] + 1)) return undefined;
  const [from, to] = [slow[Math.floor(0.15 * slow.length)], slow[Math.floor(0.85 * slow.length)]];
  const isSlow = new Set(slow);
  const between = excess.subarray(from, to).filter((_, at) => !isSlow.has(from + at));
  const size = median(slow.map((at) => excess[at]));
  if (between.length < MIN_NORMAL_SHARE * (to - from) || median(between) > Math.max(noise, size / 8)) return undefined;
  const gaps = spells.slice(1).map(([start], at) => start - spells[at][0]);
  const usualGap = lowerMedian(gaps);
  if (rank === 0 && gaps.filter((gap) => gap === usualGap).length >= REGULAR_SHARE * gaps.length) return undefined;

  // An ordinary pause long before is not its beginning.
  const meanGap = (to - from) / Math.max(1, spells.filter(([start]) => start > from && start <= to).length);
  const first = slow.find((start, at) => slow[at + 2] - start <= 8 * meanGap) ?? slow[0];
  const share = slow.filter((at) => at >= first).length / (steps.length - first);
  if (share < MIN_SLOW_SHARE) return undefined;
  return {
    kind: 'intermittent',
    ranks: [rank],
    tags: [tag],
    step: steps[first],
    statement: `${tag} is ${factorOf(Math.exp(size))} the other ranks' on ${percentage(share)} of the steps from step ${formatCount(steps[first])}, and like theirs between`,
    view: { mode: 'overlay' },
    strength: size,
    slack: 4 * meanGap * spacingOf(steps),
  };
}
