import type { RestartMarker, ScalarColumns } from '../format/columns/batch';
import { isStored, type StoredPiece, totalCountOf } from '../segments/pieces';
import { joinColumns } from './columns';
import type { FileContents } from './file-contents';
import { type Chunk, columnsIn } from './scalar-chunks';
import { isInOrder, splitIntoPasses } from './step-counters';

// Restarts in the middle of a file: a marker, or a rollback in the file's longest series. This is the one piece of
// evidence that a summary does not hold, and only where that series goes back are its points needed.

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

interface Known {
  points: number;
  /** Set while the longest series must be read from its segments. */
  unread?: Entries;
  rollbacks: InnerRestart[];
}

const knownOf = new WeakMap<FileContents, Known>();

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

function lookAt(contents: FileContents): Known {
  const last = knownOf.get(contents);
  if (last?.points === contents.scalarPoints) return last;
  const known: Known = { points: contents.scalarPoints, rollbacks: [] };
  knownOf.set(contents, known);
  const series = [...contents.scalars.values()];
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

/** What must be read, with its wall times, and handed to `learn` before the file's restarts are known. */
export function unreadEvidenceOf(
  contents: FileContents,
): { entries: Entries; learn(pieces: ScalarColumns[]): void } | undefined {
  const known = lookAt(contents);
  const learn = (pieces: ScalarColumns[]): void =>
    void Object.assign(known, { unread: undefined, rollbacks: rollbacksIn(pieces) });
  return known.unread && { entries: known.unread, learn };
}

/** The marker that the file opens with, and the restarts after its first point, in order. */
export function restartsIn(contents: FileContents): { marker?: RestartMarker; inner: InnerRestart[] } {
  const { rollbacks } = lookAt(contents);
  if (contents.markers.length === 0) return { inner: rollbacks };
  let firstOffset = Infinity;
  for (const [, , [first]] of contents.series()) firstOffset = Math.min(firstOffset, first?.byteOffset ?? Infinity);
  const marked = contents.markers
    .filter(({ byteOffset }) => byteOffset > firstOffset)
    .map(({ step, wallTime }): InnerRestart => {
      const seen = rollbacks.find(({ before, after }) => before <= wallTime && wallTime <= after);
      return { before: wallTime, ...seen, step, after: wallTime, isMarked: true };
    });
  const unmarked = rollbacks.filter(({ before }) => !marked.some((each) => each.before === before));
  return {
    marker: contents.markers.findLast(({ byteOffset }) => byteOffset < firstOffset),
    inner: [...marked, ...unmarked].sort((a, b) => a.after - b.after),
  };
}
