import { SCALARS_PLUGIN } from '../format/decode/decode-value';
import type { Extent } from '../segments/pieces';
import { byRoll, type Opener, openerOf } from './file-names';
import { compareNatural } from './natural-order';
import { rawTagOf, type RunPart, wallTimesOf } from './run';
import { durationOf, overlap, type Span } from './together';

// Works out which process wrote which event files, for `shared-folder.ts` and `loose-files.ts`. It reads names and
// summaries but no points, so the answers are the same from a cache or an index.

/** The files that one process wrote in one go. */
export interface Writer extends Span, Opener {
  parts: RunPart[];
  /** Its scalar tags, with those that a filter left out. */
  tags: Set<string>;
}

/** One of the runs that the files of a folder turn out to be. */
export interface Share {
  /** Within the folder. Empty for the folder's own run. */
  name: string;
  parts: RunPart[];
  rank?: number;
  /** Its job's name within the folder, where no run's name would show it. */
  job?: string;
}

/** Writers began at one step if they are within this share of the shorter one's steps. */
const SAME_START_SHARE = 0.1;
const AT_ONCE_SECONDS = 5;

/** One for each file, or for all the files of a log that was rolled over. */
export function writerPerLog(parts: readonly RunPart[]): Writer[] {
  return byRoll(parts, ({ file }) => file.path).map((roll) => {
    const [first, ...rest] = roll.map(writerOf);
    for (const more of rest) joinWriter(first, more);
    return first;
  });
}

function writerOf(part: RunPart): Writer {
  const { plugins, scalars, records } = part.file.contents;
  const declared = [...plugins].flatMap(([tag, plugin]) => (plugin === SCALARS_PLUGIN ? [tag] : []));
  const tags = new Set(part.rawTags?.keys() ?? [...declared, ...scalars.keys()]);
  const writer = { ...openerOf(part.file.path), ...wallTimesOf([part]), parts: [part], tags };
  // A log with only its header has no event to go by.
  if (durationOf(writer) < 0 && records > 0 && writer.openedAt > 0)
    writer.firstWallTime = writer.lastWallTime = writer.openedAt;
  return writer;
}

export function joinWriter(writer: Writer, more: Writer): void {
  writer.parts.push(...more.parts);
  for (const tag of more.tags) writer.tags.add(tag);
  const times = wallTimesOf(writer.parts);
  if (durationOf(times) >= 0) Object.assign(writer, times);
}

export const openedAtOnce = (a: Writer, b: Writer): boolean => Math.abs(a.openedAt - b.openedAt) <= AT_ONCE_SECONDS;

export const partsOf = (writers: readonly Writer[]): RunPart[] => writers.flatMap(({ parts }) => parts);

export const byStart = (a: Span, b: Span): number => a.firstWallTime - b.firstWallTime || 0;

/** A launcher starts the ranks of a host in order, so their process ids rise with them. */
export const byProcess = (a: Writer, b: Writer): number => compareNatural(a.process, b.process) || byStart(a, b);

/** False where it has no more than a point of each tag: a header, hyperparameters, final metrics. */
export function hasCurves(writer: Writer): boolean {
  return writer.parts.some(({ file: { contents } }) =>
    contents.scalars.size > 0
      ? contents.scalarPoints > contents.scalars.size
      : writer.tags.size > 0 && durationOf(writer) > 0,
  );
}

function extentOf({ parts }: Writer, tag: string): Extent | undefined {
  for (const part of parts) {
    const raw = rawTagOf(part, tag);
    const extent = raw === undefined ? undefined : part.file.contents.extentOf('scalar', raw);
    if (extent) return extent;
  }
  return undefined;
}

const stepsIn = ({ first, last }: Extent): number => Math.abs(last.step - first.step);
const strideOf = (extent: Extent): number => stepsIn(extent) / Math.max(1, extent.count - 1);

/**
 * Both writers' extents of the shared tag with the most points. Undefined if they log different things, and `left out`
 * if a filter has removed all that they share.
 */
function sharedSeriesOf(a: Writer, b: Writer): [Extent, Extent] | 'left out' | undefined {
  const shared = [...a.tags].filter((tag) => b.tags.has(tag));
  if (shared.length === 0 || 2 * shared.length < Math.min(a.tags.size, b.tags.size)) return undefined;
  let best: [Extent, Extent] | undefined;
  for (const tag of shared) {
    const [own, other] = [extentOf(a, tag), extentOf(b, tag)];
    if (own && other && (!best || own.count + other.count > best[0].count + best[1].count)) best = [own, other];
  }
  return best ?? 'left out';
}

/** Whether both wrote the same tags over the same steps at one time, so that no one line could hold them. */
export function wroteSideBySide(a: Writer, b: Writer): boolean {
  const series = overlap(a, b) ? sharedSeriesOf(a, b) : undefined;
  if (series === undefined || isCopy(a, b)) return false;
  if (series === 'left out') return true;
  const [own, other] = series;
  const offset = Math.abs(own.first.step - other.first.step);
  const stride = Math.max(strideOf(own), strideOf(other));
  const takeTurns = Number.isInteger(stride) && strideOf(own) === strideOf(other) && offset % stride > 0;
  // A resume on a host whose clock is behind overlaps in time too, but begins further on.
  return !takeTurns && offset <= Math.max(stride, SAME_START_SHARE * Math.min(stepsIn(own), stepsIn(other)));
}

/** Whether `later` takes up the steps of `earlier` from a checkpoint, and does not start over. */
export function resumes(later: Writer, earlier: Writer): boolean {
  const hasItsTags = [...later.tags].every((tag) => earlier.tags.has(tag));
  const isAfter = hasItsTags && later.firstWallTime >= earlier.lastWallTime && !differInHparams(later, earlier);
  const series = isAfter ? sharedSeriesOf(later, earlier) : undefined;
  if (series === undefined || series === 'left out') return false;
  const [own, before] = series;
  const stride = Math.max(strideOf(own), strideOf(before));
  const start = before.first.step + Math.max(stride, SAME_START_SHARE * stepsIn(before));
  return own.first.step > start && own.first.step <= before.last.step + 2 * stride;
}

/** A second download or a backup has its original's name within its own, and its first point. */
export function isCopy(a: Writer, b: Writer): boolean {
  if (a.firstWallTime !== b.firstWallTime) return false;
  if (!a.fileName.includes(b.fileName) && !b.fileName.includes(a.fileName)) return false;
  return [...a.tags].every((tag) => {
    const [x, y] = [extentOf(a, tag)?.first, extentOf(b, tag)?.first];
    return !x || !y || (x.wallTime === y.wallTime && Object.is(x.value, y.value));
  });
}

/** What may differ between the ranks of one job. */
const OWN_SETTING = /rank|device|gpu|worker|seed|pid|host/i;

/** Tells the trials of a sweep, which also run at one time, from the ranks of a job. */
export function differInHparams(a: Writer, b: Writer): boolean {
  const valuesOf = ({ parts }: Writer): Map<string, unknown> =>
    new Map(
      parts.flatMap(({ file }) =>
        file.contents.hparamsRecords.flatMap((one) => (one.type === 'start' ? one.values : [])),
      ),
    );
  const others = valuesOf(b);
  return [...valuesOf(a)].some(
    ([name, value]) => others.has(name) && !Object.is(others.get(name), value) && !OWN_SETTING.test(name),
  );
}

/** Sorts writers into sets, each of which is led by its longest. The sets come in order of their start. */
export function setsOf(writers: readonly Writer[], belongs: (leader: Writer, other: Writer) => boolean): Writer[][] {
  const sets: Writer[][] = [];
  for (const writer of writers.toSorted((a, b) => durationOf(b) - durationOf(a) || 0)) {
    const set = sets.find(([leader]) => belongs(leader, writer));
    if (set) set.push(writer);
    else sets.push([writer]);
  }
  return sets.sort(([a], [b]) => byStart(a, b));
}

/** What the hosts' names have in common, with `*` for the rest. */
export function jobNameOf(writers: readonly Writer[]): string {
  let start = `${writers[0].host}.`;
  for (const { host } of writers) while (!`${host}.`.startsWith(start)) start = start.slice(0, -1);
  return `${start.replace(/\d+$/, '')}*`;
}

/** Gives each name as it is, or numbered if it was given before. */
export function uniqueNames(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  };
}
