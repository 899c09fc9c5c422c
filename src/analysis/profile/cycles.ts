import { directoryOf } from '../../model/file-names';
import { groupBy } from '../../model/multimap';
import { compareNatural } from '../../model/natural-order';
import { lastRankIn } from '../../sources/rank-names';
import { formatCount } from '../format-number';
import { sumOf, type TraceSummary } from './summary';

// Sorts a job's traces into cycles. Ranks are matched by the steps that they recorded, since names say little and hosts'
// clocks need not agree. Clocks only place a trace that is cut, or one of a rank that lacks some.

export interface ReadTrace {
  id: string;
  path: string;
  summary: TraceSummary;
}

export interface RankTrace extends ReadTrace {
  rank: number;
}

/** What the ranks recorded at one time: a trace of each, in order of rank. */
export interface Cycle {
  /** Its first step, and which of the cycles with that first step it is. It stays when later cycles are written. */
  id: string;
  label: string;
  steps: (number | null)[];
  traces: RankTrace[];
}

const startOf = ({ summary }: ReadTrace): number => summary.facts.originUs + summary.steps[0].startUs;
const endOf = (trace: ReadTrace): number => startOf(trace) + sumOf(trace.summary.steps, ({ spanUs }) => spanUs);
const byStart = (a: ReadTrace, b: ReadTrace): number => startOf(a) - startOf(b) || compareNatural(a.path, b.path);

/** In the order that they were recorded. A trace without events is in none. */
export function cyclesOf(all: readonly ReadTrace[]): Cycle[] {
  const traces = withRanks(all.filter(({ summary }) => summary.steps.length > 0).sort(byStart));
  const [cut, whole] = [true, false].map((is) => traces.filter(({ summary }) => summary.facts.isCut === is));
  const groups = [...groupBy(whole, ({ summary }) => summary.steps[0].step).values()].flatMap(repeatsIn);
  for (const trace of cut) join(trace, groups);
  const seen = new Map<string, number>();
  return groups
    .sort(([a], [b]) => byStart(a, b))
    .map((own) => {
      const all = [...new Set(own.flatMap(({ summary }) => summary.steps.map(({ step }) => step)))];
      const numbers = all.filter((step) => step !== null).sort((a, b) => a - b);
      const first = `${numbers[0] ?? 'all'}`;
      const nth = (seen.get(first) ?? 0) + 1;
      seen.set(first, nth);
      return {
        id: nth > 1 ? `${first}.${nth}` : first,
        label: labelOf(numbers) + (nth > 1 ? ` (${nth})` : ''),
        steps: numbers.length > 0 ? numbers : [null],
        traces: own.toSorted((a, b) => a.rank - b.rank),
      };
    });
}

function labelOf(steps: number[]): string {
  if (steps.length === 0) return 'the whole trace';
  const [first, last] = [steps[0], steps[steps.length - 1]].map(formatCount);
  return steps.length > 1 ? `steps ${first} to ${last}` : `step ${first}`;
}

/** Traces that say no rank, and whose paths do not either, are numbered among those recorded at the same time. */
function withRanks(inOrder: ReadTrace[]): RankTrace[] {
  const rankOf = ({ summary, path }: ReadTrace): number | undefined =>
    summary.facts.rank ?? (lastRankIn(path, 'literal') ?? lastRankIn(directoryOf(path), 'strong'))?.rank;
  const together: ReadTrace[][] = [];
  for (const trace of inOrder.filter((each) => rankOf(each) === undefined)) {
    const last = together.at(-1);
    if (last && startOf(trace) < endOf(last[0])) last.push(trace);
    else together.push([trace]);
  }
  const places = new Map(
    together.flatMap((own) => own.sort((a, b) => compareNatural(a.path, b.path)).map((trace, at) => [trace, at])),
  );
  return inOrder.map((trace) => ({ ...trace, rank: rankOf(trace) ?? places.get(trace) ?? 0 }));
}

/** Each rank's nth trace belongs with the others' nth, whatever their clocks say. Where some lack one, clocks decide. */
function repeatsIn(traces: RankTrace[]): RankTrace[][] {
  const byRank = [...groupBy(traces, ({ rank }) => rank).values()].sort((a, b) => b.length - a.length);
  const full = byRank.filter(({ length }) => length === byRank[0].length);
  const groups = full[0].map((_, nth) => full.map((own) => own[nth]));
  for (const trace of byRank.slice(full.length).flat()) join(trace, groups, true);
  return groups;
}

/** Adds it to the nearest group that lacks its rank and shares a step or some time with it, or else as a new one. */
function join(trace: RankTrace, groups: RankTrace[][], isOneOfThem = false): void {
  const steps = new Set(trace.summary.steps.map(({ step }) => step));
  const fits = (own: RankTrace[]): boolean =>
    isOneOfThem ||
    own[0].summary.steps.some(({ step }) => steps.has(step)) ||
    (startOf(trace) < endOf(own[0]) && startOf(own[0]) < endOf(trace));
  const apart = ([first]: RankTrace[]): number => Math.abs(startOf(first) - startOf(trace));
  const [nearest] = groups
    .filter((own) => fits(own) && own.every(({ rank }) => rank !== trace.rank))
    .sort((a, b) => apart(a) - apart(b));
  if (nearest) nearest.push(trace);
  else groups.push([trace]);
}
