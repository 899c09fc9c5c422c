import type { Item, ScalarColumns } from '../../format/columns/batch';
import { heldBytesOf } from '../../format/decode/items';
import { MEDIA_KINDS, type SeriesKind } from '../../format/decode/summary';
import { joinColumns, sliceColumns, upperBound } from '../../model/columns';
import type { FileContents, SeriesEntry } from '../../model/file-contents';
import { compareNatural } from '../../model/natural-order';
import { columnsIn } from '../../model/scalar-chunks';
import { batchesOf, isStored, PIECE_POINTS, type StoredPiece, unpackedBytesOf } from '../../segments/pieces';
import type { SegmentWriter } from '../../segments/segment-writer';
import type { LogFile } from '../ingest/log-file';
import { nextTurn } from '../slices';
import { readPieces } from './pin';

// Writes series into segments, in two steps. `draftsOf` plans the work at one moment, without waiting. `writeDrafts`
// carries it out while parsers go on adding points, and the keeper then swaps each draft's entries for its pieces.

/** One planned write: neighbouring `entries` of one `series`, and the stored `pieces` that they become. */
interface Draft {
  contents: FileContents;
  kind: SeriesKind;
  tag: string;
  series: SeriesEntry[];
  entries: SeriesEntry[];
  pieces: StoredPiece[];
}

const READ_BYTES = 2 ** 24;
const ITEM_PIECE_BYTES = 2 ** 22;
const LONGEST_TURN_MS = 10;

/** Everything that is only in memory, with the pieces that are to be written again, in the order of a segment. */
export function draftsOf(files: readonly LogFile[], isRewritten: (piece: StoredPiece) => boolean): Draft[] {
  const drafts: Draft[] = [];
  for (const { contents, holdsMedia, rangeStarts } of files.toSorted((a, b) => compareNatural(a.path, b.path))) {
    for (const [kind, tag, series] of contents.series()) {
      // A segment stores where media are, not their bytes. So media that are held in memory must stay there.
      if (holdsMedia && MEDIA_KINDS.some((each) => each === kind)) continue;
      let draft: Draft | undefined;
      let range = 0;
      for (const entry of series) {
        // While several parsers read one file, points are still to come between their ranges, so no draft may span two.
        const [lastRange, isTaken] = [range, !isStored(entry) || isRewritten(entry)];
        range = upperBound(rangeStarts, entry.byteOffset);
        if (!isTaken || range !== lastRange) draft = undefined;
        if (!isTaken) continue;
        if (!draft) drafts.push((draft = { contents, kind, tag, series, entries: [], pieces: [] }));
        draft.entries.push(entry);
      }
    }
  }
  const tags = [...new Set(drafts.map(({ tag }) => tag))].sort(compareNatural);
  const places = new Map(tags.map((tag, place) => [tag, place]));
  const placeOf = ({ kind, tag }: Draft): number => (places.get(tag) ?? 0) + (kind === 'scalar' ? 0 : tags.length);
  return drafts.sort((a, b) => placeOf(a) - placeOf(b));
}

/** Gives each draft its pieces, and changes nothing else. Throws a `LostSegmentError`, or the folder's error. */
export async function writeDrafts(drafts: readonly Draft[], writer: SegmentWriter): Promise<void> {
  function* turns(): Generator<[Draft, SeriesEntry]> {
    for (const draft of drafts) for (const entry of draft.entries) yield [draft, entry];
  }
  let columns: ScalarColumns[] = [];
  let items: Item[] = [];
  let size = 0;
  let pausedAt = performance.now();

  async function flush({ kind, tag, entries, pieces }: Draft): Promise<void> {
    if (columns.length > 0) pieces.push(await writer.addScalars(tag, entries[0].byteOffset, joinColumns(columns)));
    if (items.length > 0) pieces.push(await writer.addItems(kind, items));
    [columns, items, size] = [[], [], 0];
    if (performance.now() - pausedAt < LONGEST_TURN_MS) return;
    await nextTurn();
    pausedAt = performance.now();
  }

  for (const batch of batchesOf(turns(), ([, entry]) => (isStored(entry) ? unpackedBytesOf(entry) : 100), READ_BYTES)) {
    const read = await readPieces(batch.map(([, entry]) => entry).filter(isStored), true);
    for (const [draft, entry] of batch) {
      const data = isStored(entry) ? (read.get(entry) ?? []) : 'memory' in entry ? columnsIn(entry) : [entry];
      if (Array.isArray(data)) {
        for (const item of data) {
          items.push(item);
          size += heldBytesOf(item) + (item.kind === 'histogram' ? 16 * item.histogram.counts.length : 0);
          if (size >= ITEM_PIECE_BYTES) await flush(draft);
        }
      } else {
        // Cuts fall at the same counts in every series, so that series with the same steps go on sharing them.
        for (let start = 0; start < data.step.length;) {
          const end = Math.min(data.step.length, start + PIECE_POINTS - size);
          columns.push(sliceColumns(data, start, end));
          [size, start] = [size + end - start, end];
          if (size === PIECE_POINTS) await flush(draft);
        }
      }
      if (entry === draft.entries.at(-1)) await flush(draft);
    }
  }
  await writer.finish();
}
