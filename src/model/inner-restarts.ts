import type { RestartMarker, ScalarColumns } from '../format/columns/batch';
import { isStored, type StoredPiece, totalCountOf } from '../segments/pieces';
import { joinColumns } from './columns';
import type { FileContents } from './file-contents';
import { byRoll } from './file-names';
import type { EventFile } from './run';
import { type Chunk, columnsIn } from './scalar-chunks';
import { isInOrder, splitIntoPasses } from './step-counters';

// Finds restarts in the middle of a log: a marker, or a place where its longest series goes back to an earlier step.
// This is the only part of a history that summaries cannot give. If that series is out of order and in a segment, its
// points must be read first: see `unreadEvidenceOf`.

export interface InnerRestart {
  step: number;
  /** The wall times of the last point known to come before it, and of the first after. */
  before: number;
  after: number;
  /** The step that the job had reached, where that is known. */
  reached?: number;
  isMarked: boolean;
}

type Entries = readonly (Chunk | StoredPiece)[];
/** One file, or in order those of a log that was rolled over. */
type Log = readonly FileContents[];

interface Rollbacks {
  points: number;
  /** Set while the longest series must be read from its segments. */
  unread?: Entries;
  rollbacks: InnerRestart[];
}

/** By a log's first file. */
const knownOf = new WeakMap<FileContents, Rollbacks>();

export function areEntriesInOrder(entries: Entries): boolean {
  let lastStep = -Infinity;
  return entries.every((entry) => {
    const before = lastStep;
    if (isStored(entry)) {
      lastStep = entry.last.step;
      return entry.isInOrder && entry.first.step >= before;
    }
    const columns = columnsIn(entry);
    lastStep = columns.step[entry.count - 1];
    return isInOrder([columns]) && columns.step[0] >= before;
  });
}

export function logsOf(files: readonly EventFile[]): Log[] {
  return byRoll(files, ({ path }) => path).map((roll) => roll.map(({ contents }) => contents));
}

export function pointsIn(log: Log): number {
  return log.reduce((sum, { scalarPoints }) => sum + scalarPoints, 0);
}

function seriesIn(log: Log): Entries[] {
  if (log.length === 1) return [...log[0].scalars.values()];
  const tags = new Set(log.flatMap(({ scalars }) => [...scalars.keys()]));
  return [...tags].map((tag) => log.flatMap(({ scalars }) => scalars.get(tag) ?? []));
}

function rollbacksOf(log: Log): Rollbacks {
  const last = knownOf.get(log[0]);
  const points = pointsIn(log);
  if (last?.points === points) return last;
  const known: Rollbacks = { points, rollbacks: [] };
  knownOf.set(log[0], known);
  const series = seriesIn(log);
  const counts = series.map(totalCountOf);
  const most = counts.reduce((a, b) => Math.max(a, b), 0);
  // A tag nearly as long that never goes back shows that the job did not.
  if (most === 0 || series.some((entries, at) => 2 * counts[at] >= most && areEntriesInOrder(entries))) return known;
  const longest = [...series[counts.indexOf(most)]];
  if (longest.some(isStored)) return Object.assign(known, { unread: longest, rollbacks: last?.rollbacks ?? [] });
  return Object.assign(known, { rollbacks: rollbacksIn((longest as Chunk[]).map(columnsIn)) });
}

function rollbacksIn(pieces: ScalarColumns[]): InnerRestart[] {
  const columns = joinColumns(pieces);
  const { step, wallTime } = columns;
  const { passes, rollbacks } = splitIntoPasses(columns);
  return (passes.length > 1 ? [] : rollbacks)
    .map((at) => ({
      step: step[at],
      before: wallTime[at - 1],
      after: wallTime[at],
      reached: step[at - 1],
      isMarked: false,
    }))
    .filter(({ before, after }) => before < after);
}

/** What must be read, with its wall times, and handed to `learn` before the log's restarts are known. */
export function unreadEvidenceOf(log: Log): { entries: Entries; learn(pieces: ScalarColumns[]): void } | undefined {
  const known = rollbacksOf(log);
  const learn = (pieces: ScalarColumns[]): void =>
    void Object.assign(known, { unread: undefined, rollbacks: rollbacksIn(pieces) });
  return known.unread && { entries: known.unread, learn };
}

function firstOffsetIn(contents: FileContents): number {
  let firstOffset = Infinity;
  for (const [, , [first]] of contents.series()) firstOffset = Math.min(firstOffset, first?.byteOffset ?? Infinity);
  return firstOffset;
}

export function openingMarkerOf(contents: FileContents): RestartMarker | undefined {
  if (contents.markers.length === 0) return undefined;
  const firstOffset = firstOffsetIn(contents);
  return contents.markers.findLast(({ byteOffset }) => byteOffset < firstOffset);
}

/** The restarts after the log's first point, in order. Only the first file can have markers: the logger writes none. */
export function restartsIn(log: Log): InnerRestart[] {
  const { rollbacks } = rollbacksOf(log);
  const [contents] = log;
  if (contents.markers.length === 0) return rollbacks;
  const firstOffset = firstOffsetIn(contents);
  const marked = contents.markers
    .filter(({ byteOffset }) => byteOffset > firstOffset)
    .map(({ step, wallTime }): InnerRestart => {
      const seen = rollbacks.find(({ before, after }) => before <= wallTime && wallTime <= after);
      return { before: wallTime, ...seen, step, after: wallTime, isMarked: true };
    });
  const unmarked = rollbacks.filter(({ before }) => !marked.some((each) => each.before === before));
  return [...marked, ...unmarked].sort((a, b) => a.after - b.after);
}
