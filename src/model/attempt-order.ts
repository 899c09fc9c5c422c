import { SERIES_KINDS, type SeriesKind } from '../format/decode/summary';
import { type Extent, joinExtents } from '../segments/pieces';
import { byRoll } from './file-names';
import { openingMarkerOf } from './inner-restarts';
import { listAt } from './multimap';
import { type EventFile, rawTagOf, type Run, tagsOfPart } from './run';
import { reachOf, spacingIn } from './step-counters';

// Sorts a run's files into "sittings", each the files that were written at one time, and puts those in order. Wall
// times decide, unless the steps contradict them, as they do after a resume on a host whose clock is behind.

export interface WrittenSeries extends Extent {
  kind: SeriesKind;
  /** As shown. */
  tag: string;
  file: EventFile;
}

/** One or more files that were written at one time. */
export interface Sitting {
  files: EventFile[];
  /** In wall time. */
  start: number;
  end: number;
  /** By kind and tag. Of several files with one tag, the longest. */
  series: Map<string, WrittenSeries>;
}

/** Steps closer than this many spacings tell nothing apart. */
const SLACK = 3;
/** Of two logs that overlap in time, one resumes the other only if it begins at least this share of the way along. */
const STAGGER = 0.1;

export function sittingsOf(run: Run): Sitting[] {
  const ofFiles = run.parts
    .map((part): Sitting => {
      const { file } = part;
      const series = new Map<string, WrittenSeries>();
      for (const kind of SERIES_KINDS) {
        for (const tag of tagsOfPart(part, kind)) {
          const extent = file.contents.extentOf(kind, rawTagOf(part, tag) as string);
          if (extent) series.set(`${kind} ${tag}`, { ...extent, kind, tag, file });
        }
      }
      const { firstWallTime, lastWallTime, markers } = file.contents;
      const start = Number.isFinite(firstWallTime) ? firstWallTime : (markers[0]?.wallTime ?? Infinity);
      return { files: [file], start, end: Math.max(start, lastWallTime), series };
    })
    .filter(({ series, files }) => series.size > 0 || files[0].contents.markers.length > 0);
  const byClock = byRoll(ofFiles, ({ files }) => files[0].path)
    .map((roll) => roll.reduce(rolledOn))
    .sort((a, b) => a.start - b.start || 0);

  const groups: Sitting[][] = [];
  let byKey = new Map<string, Sitting[]>();
  for (const next of byClock) {
    const sharing = new Set([...next.series.keys()].flatMap((key) => byKey.get(key) ?? []));
    const isMarked = sharing.size === 0 && openingMarkerOf(next.files[0].contents) !== undefined;
    const comesLater = isMarked
      ? groups.at(-1)?.some((other) => follows(next, other))
      : sharing.size > 0 && [...sharing].every((other) => follows(next, other) || areStaggered(next, other));
    if (comesLater || groups.length === 0) {
      groups.push([]);
      byKey = new Map();
    }
    groups[groups.length - 1].push(next);
    for (const key of next.series.keys()) listAt(byKey, key).push(next);
  }
  return inOrderOfSteps(groups.map(joined));
}

const follows = (next: Sitting, other: Sitting): boolean => next.start >= other.end && next.start !== other.start;

/** A log that was rolled over to its next file was not interrupted. */
function rolledOn(whole: Sitting, next: Sitting): Sitting {
  for (const [key, more] of next.series) {
    const before = whole.series.get(key);
    whole.series.set(key, before ? { ...more, ...joinExtents(before, more) } : more);
  }
  return { ...whole, files: [...whole.files, ...next.files], end: Math.max(whole.end, next.end) };
}

function joined(group: Sitting[]): Sitting {
  if (group.length === 1) return group[0];
  const series = new Map<string, WrittenSeries>();
  for (const [key, own] of group.flatMap((each) => [...each.series]))
    if (own.count > (series.get(key)?.count ?? 0)) series.set(key, own);
  const end = group.reduce((latest, each) => Math.max(latest, each.end), -Infinity);
  return { files: group.flatMap(({ files }) => files), start: group[0].start, end, series };
}

/** Of the scalars whose steps rise in both sittings, the one with the most points. */
function longestShared(a: Sitting, b: Sitting): [WrittenSeries, WrittenSeries] | undefined {
  const rises = ({ kind, first, last }: WrittenSeries): boolean => kind === 'scalar' && last.step > first.step;
  let [best, most]: [[WrittenSeries, WrittenSeries] | undefined, number] = [undefined, 0];
  for (const [key, own] of a.series) {
    const other = b.series.get(key);
    if (other && rises(own) && rises(other) && own.count + other.count > most)
      [best, most] = [[own, other], own.count + other.count];
  }
  return best;
}

/** Writers that run together cover the same steps. A resume on a host with another clock begins and ends further on. */
function areStaggered(a: Sitting, b: Sitting): boolean {
  const shared = longestShared(a, b);
  if (!shared) return false;
  const [low, high] = shared.map(reachOf).sort((x, y) => x.first - y.first);
  const slack = SLACK * spacingIn(low);
  return high.first - low.first > Math.max(slack, STAGGER * (low.last - low.first)) && high.last - low.last > slack;
}

/** Whether `next` begins where `earlier` has been, or has just left off. */
function takesUp(next: Sitting, earlier: Sitting): boolean {
  const [own, other] = longestShared(next, earlier)?.map(reachOf) ?? [];
  return !!own && own.first - other.first > spacingIn(other) && own.first <= other.last + SLACK * spacingIn(other);
}

function beginsAtZero(sitting: Sitting): boolean {
  const [own] = longestShared(sitting, sitting)?.map(reachOf) ?? [];
  return !!own && own.first <= SLACK * spacingIn(own);
}

/**
 * Keeps the order of the clocks, except that a sitting which begins at a step that none before it had reached comes
 * after a later one that leads up to that step.
 */
function inOrderOfSteps(byClock: Sitting[]): Sitting[] {
  const [ordered, left]: Sitting[][] = [[], [...byClock]];
  const hasKnownStart = (sitting: Sitting): boolean =>
    ordered.findLast((earlier) => takesUp(sitting, earlier)) !== undefined || beginsAtZero(sitting);
  const leadsTo = (earlier: Sitting, next: Sitting): boolean => {
    const shared = longestShared(earlier, next);
    return !!shared && shared[0].last.step < shared[1].last.step && takesUp(next, earlier);
  };
  while (left.length > 0) {
    let [next] = left;

    for (let turns = left.length; turns > 0 && !hasKnownStart(next); turns--) {
      const waiting = next;
      next = left.find((other) => leadsTo(other, waiting)) ?? next;
      if (next === waiting) break;
    }
    if (!hasKnownStart(next)) [next] = left;
    ordered.push(...left.splice(left.indexOf(next), 1));
  }
  return ordered;
}
