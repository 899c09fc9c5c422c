import type { Item, ScalarColumns } from '../../format/columns/batch';
import type { SeriesKind } from '../../format/decode/summary';
import { sliceColumns } from '../../model/columns';
import type { ItemKind, SeriesEntry } from '../../model/file-contents';
import { attemptsOf } from '../../model/history';
import { logsOf, unreadEvidenceOf } from '../../model/inner-restarts';
import { type EventFile, rawTagOf, type Run, type RunPart } from '../../model/run';
import { type Chunk, columnsIn } from '../../model/scalar-chunks';
import { type Block, isStored, type StoredPiece, unpackedBytesOf } from '../../segments/pieces';
import { LostSegmentError } from '../../segments/segment-reader';
import { awaited, type Sliced } from '../slices';

// Points lie in memory or in segments. A query pins the series that it needs: this reads them, and gives copies of the
// runs that hold them in memory. Analysis works on those copies, and knows nothing of segments. There is no unpinning:
// the points are freed with the copies.

export interface Need {
  kind: SeriesKind;
  /** By the names that the page shows. */
  tagsOf(run: Run): readonly string[];
  /** Without it, scalars from a segment have no wall times. */
  withTimes?: boolean;
}

export interface Pinned {
  runs: Run[];
  hasTimes: boolean;
  /** The memory that it takes for series from segments, as a share of the segment reader's budget. */
  weight: number;
}

type Read = Map<StoredPiece, ScalarColumns | Item[]>;

const READ_AHEAD_BYTES = 2 ** 25;

/** Reads what the runs' histories need beyond the summaries, which is seldom anything. */
export function* pinHistory(runs: readonly Run[]): Sliced<void> {
  for (const log of runs.flatMap((run) => logsOf(run.parts.map(({ file }) => file)))) {
    const evidence = unreadEvidenceOf(log);
    const read = evidence && (yield* awaited(readOrRecover(evidence.entries.filter(isStored), true)));
    if (read)
      evidence.learn(
        evidence.entries.map((entry) => (isStored(entry) ? (read.get(entry) as ScalarColumns) : columnsIn(entry))),
      );
  }
}

export function* pin(runs: readonly Run[], need: Need): Sliced<Pinned> {
  for (;;) {
    yield* pinHistory(runs);
    // The lists are copied, since they grow, and go to segments, while this waits.
    const wanted = runs.map((run) => seriesOf(run, need));
    const pieces = wanted.flatMap((parts) =>
      parts.flatMap((series) => series.flatMap(([, entries]) => entries.filter(isStored))),
    );
    const needsTimes = (run: Run, at: number): boolean =>
      mayHoldCopies(wanted[at]) || attemptsOf(run).some(({ split }) => split);
    const withTimes = need.withTimes || pieces.length === 0 || (need.kind === 'scalar' && runs.some(needsTimes));
    const read = pieces.length > 0 ? yield* awaited(readOrRecover(pieces, withTimes)) : new Map();
    if (!read) continue;
    const dataOf = (entry: SeriesEntry): ScalarColumns | Item | Item[] =>
      isStored(entry) ? read.get(entry) : 'memory' in entry ? columnsIn(entry) : entry;
    const pinnedPart = (part: RunPart, series: Series[]): RunPart => {
      const byTag = series.map(
        ([raw, entries]) => [raw, entries.flatMap(dataOf)] as [string, ScalarColumns[] | Item[]],
      );
      return { ...part, pinned: { kind: need.kind, series: new Map(byTag) } };
    };
    return {
      runs: runs.map((run, at) => ({
        ...run,
        parts: run.parts.map((part, index) => pinnedPart(part, wanted[at][index])),
      })),
      hasTimes: withTimes,
      weight: weightOf(pieces, withTimes),
    };
  }
}

/** For the usual need: one tag of some runs. */
export function* pinTag(runs: readonly Run[], kind: SeriesKind, tag: string, withTimes = false): Sliced<Run[]> {
  return (yield* pin(runs, { kind, tagsOf: () => [tag], withTimes })).runs;
}

type Series = [raw: string, entries: SeriesEntry[]];

/** For each part of the run, the series that are needed. */
function seriesOf(run: Run, { kind, tagsOf }: Need): Series[][] {
  const tags = tagsOf(run);
  return run.parts.map((part) =>
    tags.flatMap((tag): Series[] => {
      const raw = rawTagOf(part, tag);
      return raw === undefined ? [] : [[raw, [...part.file.contents.entriesOf(kind, raw)]]];
    }),
  );
}

/** Whether two files begin at the same wall time. Telling a copy from a second writer then takes every wall time. */
function mayHoldCopies(parts: Series[][]): boolean {
  if (parts.length < 2) return false;
  const starts = parts.flatMap((series, part) =>
    series.flatMap(([, [first]]) =>
      first ? [{ part, time: isStored(first) ? first.first.wallTime : columnsIn(first as Chunk).wallTime[0] }] : [],
    ),
  );
  const partAt = new Map(starts.map(({ time, part }) => [time, part]));
  return starts.some(({ time, part }) => partAt.get(time) !== part);
}

function weightOf(pieces: readonly StoredPiece[], withTimes: boolean): number {
  const bytes = new Map<Block, number>();
  for (const { blocks, count } of pieces)
    blocks.slice(0, withTimes ? 3 : 2).forEach((block, at) => bytes.set(block, at === 0 ? block.length : 8 * count));
  return [...bytes].reduce((sum, [{ segment }, own]) => sum + own / segment.owner.reader.maxBytes, 0);
}

/** Throws a `LostSegmentError`. An engine has one reader, so any piece leads to it. */
export async function readPieces(pieces: readonly StoredPiece[], withTimes: boolean): Promise<Read> {
  return pieces.length > 0 ? pieces[0].blocks[0].segment.owner.reader.read(pieces, withTimes) : new Map();
}

/** Undefined if a segment was lost. Its files have then been read again, and have other pieces. */
export async function readOrRecover(pieces: readonly StoredPiece[], withTimes: boolean): Promise<Read | undefined> {
  try {
    return await readPieces(pieces, withTimes);
  } catch (error) {
    if (!(error instanceof LostSegmentError)) throw error;
    await error.segment.owner.passOver(error.segment, error.damage);
    return undefined;
  }
}

/** A file's points of one raw tag, from the one at `index` to the end of its piece. Undefined past the last. */
export async function columnsFrom(file: EventFile, raw: string, index: number): Promise<ScalarColumns | undefined> {
  for (;;) {
    let start = index;
    const entry = file.contents.scalars.get(raw)?.find(({ count }) => start < count || void (start -= count));
    if (!entry) return undefined;
    const columns = isStored(entry) ? (await readOrRecover([entry], true))?.get(entry) : columnsIn(entry);
    if (columns) return sliceColumns(columns as ScalarColumns, start);
  }
}

/** Items of one raw tag of a file, among which are those of the record at `byteOffset`. */
export async function itemsNear(file: EventFile, kind: ItemKind, raw: string, byteOffset: number): Promise<Item[]> {
  for (;;) {
    const entries = file.contents.items.get(kind)?.get(raw) ?? [];
    const [from, to] = [
      entries.findLastIndex((entry) => entry.byteOffset < byteOffset),
      entries.findLastIndex((entry) => entry.byteOffset <= byteOffset),
    ];
    const near = entries.slice(Math.max(0, from), to + 1);
    const read = await readOrRecover(near.filter(isStored), false);
    if (read) return near.flatMap((entry) => (isStored(entry) ? (read.get(entry) as Item[]) : entry));
  }
}

/**
 * Warms the segment reader's cache for work that goes run by run, in `turns`. Segments are in order of tag, so reading
 * the series of many turns together takes far fewer requests.
 */
export class ReadAhead<Turn> {
  private readUpTo = 0;

  constructor(
    private readonly turns: readonly Turn[],
    private readonly scalarsOf: (turn: Turn) => { run: Run; tags: readonly string[] }[],
    private readonly withTimes: boolean,
  ) {}

  /** Undefined if there is nothing to wait for. It never rejects: the turn's own pin meets the same failure. */
  before(turn: number): Promise<void> | undefined {
    if (turn < this.readUpTo) return undefined;
    const pieces: StoredPiece[] = [];
    let bytes = 0;
    for (this.readUpTo = turn; this.readUpTo < this.turns.length; this.readUpTo++) {
      const own = this.scalarsOf(this.turns[this.readUpTo])
        .flatMap(({ run, tags }) => seriesOf(run, { kind: 'scalar', tagsOf: () => tags }).flat())
        .flatMap(([, entries]) => entries.filter(isStored));
      if (own.length === 0) continue;
      bytes = own.reduce((sum, piece) => sum + unpackedBytesOf(piece), bytes);
      if (bytes > Math.min(READ_AHEAD_BYTES, own[0].blocks[0].segment.owner.reader.maxBytes / 2)) break;
      for (const piece of own) pieces.push(piece);
    }
    return pieces.length > 1 ? Promise.allSettled([readPieces(pieces, this.withTimes)]).then(() => {}) : undefined;
  }
}
