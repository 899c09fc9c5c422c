import pLimit from 'p-limit';
import { messageOf } from '../../format/error-message';
import type { FileSummary } from '../../segments/file-summary';
import { batchesOf, type Block, type Segment, type StoredPiece, unpackedBytesOf } from '../../segments/pieces';
import { LostSegmentError } from '../../segments/segment-reader';
import { SEGMENT_HEADER, type SegmentFolder, SegmentWriter } from '../../segments/segment-writer';
import { encodeSummaries } from '../../segments/summaries-file';
import { PROFILES_NAME, SUMMARIES_NAME } from '../../sources/event-files';
import type { OpenBytes } from '../../sources/source';
import type { LogFile } from '../ingest/log-file';
import type { Logdir } from '../ingest/logdir';
import { samplesOf } from './freshness';
import { readOrRecover } from './pin';
import type { Shelf } from './shelf';
import { draftsOf, writeDrafts } from './store-series';

// The keeper is the writing half of the cache and the index, and the shelf is the reading half. Each load that has a
// folder to write to has one. It writes
// - segments, which hold points. A spill writes only these, to free memory;
// - the summaries file, which says what each event file holds and in which segments. A save writes this too, and only
//   then can another process use the segments.
// Segments never change, so merging small ones means writing a new one. There are no locks: any process may remove any
// file, and the others then read the event files again.

/** The least time between two saves while a job is followed. */
const SAVE_EVERY_MS = 300_000;
/** Small segments are merged into the next, up to this size. */
const MAX_MERGED_BYTES = 2 ** 24;
/**
 * A segment that the summaries do not name is removed only at this age, since another process may be about to name it.
 */
const ORPHAN_MS = 3_600_000;
/** Past this many lost segments, the folder is taken to be unreliable, and nothing more is written. */
const MAX_LOSSES = 3;
const VERIFY_BYTES = 2 ** 25;
const PARALLEL_SAMPLES = 8;

export class Keeper {
  /** Why nothing more is written. */
  failure: unknown;
  private readonly inTurn = pLimit(1);
  private readonly writtenHere = new Set<string>();
  /** Segments that this process wrote and no summaries file names yet, so that no other process can be using them. */
  private readonly unnamed = new Set<string>();
  private savedAtMs = -Infinity;
  private losses = 0;

  constructor(
    private readonly logdir: Logdir,
    private readonly shelf: Shelf,
    private readonly folder: SegmentFolder,
    private readonly openBytes: OpenBytes,
  ) {
    shelf.onOwnLoss = ({ name }, damage) => {
      if (++this.losses > MAX_LOSSES && this.writtenHere.has(name))
        this.fail(new Error(`what is written there turns out ${damage}`));
    };
  }

  private get isIndex(): boolean {
    return this.shelf.storage?.home === 'index';
  }

  private get files(): LogFile[] {
    return [...this.logdir.files.values()];
  }

  /** The bytes of event files that were parsed but not saved, which the next start would have to parse again. */
  private get newBytes(): number {
    return this.files.reduce(
      (bytes, file) =>
        bytes + (file.bytesRead > file.savedBytes && file.isReusable ? file.bytesRead - file.savedBytes : 0),
      0,
    );
  }

  /** Moves what is in memory to segments, and gives the bytes freed. Parsers may be waiting, so it never waits for them. */
  spill(): Promise<number> {
    return this.inTurn(async () => (await this.store(this.files, this.smallSegments())) ?? 0);
  }

  /** Also writes the summaries, if enough has changed. After the `last` save, the load may not be used. */
  async saveCache(occasion: 'routine' | 'last'): Promise<void> {
    if (occasion === 'routine' && this.inTurn.activeCount > 0) return;
    // A file that a poll is reading would be left out.
    if (!this.logdir.isLoading) await this.logdir.whenSynced();
    await this.inTurn(async () => {
      const { logdir, shelf, newBytes } = this;
      const isWorthIt =
        shelf.own.size > 0 ? newBytes > 0 || shelf.memo.hasNews : newBytes > (shelf.storage?.minBytes ?? 0);
      const isDue = occasion === 'last' || newBytes === 0 || performance.now() - this.savedAtMs > SAVE_EVERY_MS;
      if (isWorthIt && isDue && !logdir.isLoading) await this.save(newBytes > 0 ? this.smallSegments() : new Set());
      if (occasion === 'last') await this.remove([...this.unnamed]);
    });
  }

  /** Leaves an index whose every block is sound, with each series in one place. Check `failure` afterwards. */
  async saveIndex(hasShares: boolean): Promise<void> {
    const isShare = this.shelf.storage?.share !== undefined;
    for (let isSaved = false; !isSaved && !this.failure; await this.logdir.whenSynced()) {
      if (!isShare) await this.verify();
      const used = this.usedBytes();
      const isAsFound =
        !hasShares &&
        this.newBytes === 0 &&
        [...used].every(([segment, bytes]) => segment.bytes === SEGMENT_HEADER.length + bytes);
      isSaved = await this.inTurn(() => this.save(new Set(isShare || isAsFound ? [] : used.keys())));
    }
    await this.remove([...this.unnamed]);
  }

  /** Reads every block of the old index, so that damage is found and mended now, and not when a user opens it. */
  private async verify(): Promise<void> {
    const pieces = this.files
      .flatMap(({ contents }) => contents.pieces)
      .filter(({ blocks }) => !this.writtenHere.has(blocks[0].segment.name));
    pieces.sort(
      ({ blocks: [a] }, { blocks: [b] }) => a.segment.name.localeCompare(b.segment.name) || a.offset - b.offset,
    );
    const maxBytes = Math.min(VERIFY_BYTES, this.shelf.reader.maxBytes);
    for (const batch of batchesOf(pieces, unpackedBytesOf, maxBytes))
      if (!(await readOrRecover(batch, true))) return this.verify();
  }

  /** Writes the segments and then the summaries. False if that failed. */
  private async save(rewritten: ReadonlySet<Segment>): Promise<boolean> {
    const { shelf, folder } = this;
    // No `await` may come between this and `draftsOf` in `store`, so that each summary covers just the points written.
    const states = this.files.flatMap((file) =>
      file.isReusable ? [{ file, contents: file.contents, state: file.summary() }] : [],
    );
    if (
      (await this.store(
        states.map(({ file }) => file),
        rewritten,
      )) === undefined
    )
      return false;
    try {
      const home = this.isIndex ? 'index' : 'cache';
      const summaries = await pLimit(PARALLEL_SAMPLES).map(
        states,
        async ({ file, contents, state }): Promise<FileSummary[]> => {
          const { entry, lastBytes, ...summary } = state;
          const samples = await samplesOf(entry, state.storedBytes, lastBytes, home, this.openBytes).catch(
            () => undefined,
          );
          if (!samples || file.contents !== contents) return [];
          file.savedBytes = state.bytesRead;
          return [{ ...summary, samples, pieces: contents.pieces }];
        },
      );
      const files = [...summaries.flat(), ...this.keptSummaries()];
      await folder.write(shelf.storage?.share ?? SUMMARIES_NAME, [encodeSummaries(files, shelf.memo.take())]);
      this.savedAtMs = performance.now();
      for (const { name } of usedBytesIn(files).keys()) this.unnamed.delete(name);
      if (!shelf.storage?.share) await this.removeUnused();
      return true;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  /**
   * Writes the files' points that are in memory, and those in `rewritten`, to new segments. Gives the bytes freed, or
   * undefined if it failed.
   */
  private async store(files: LogFile[], rewritten: ReadonlySet<Segment>): Promise<number | undefined> {
    if (this.failure) return undefined;
    const { shelf, folder } = this;
    const held = files.map((file) => ({ file, contents: file.contents, histogramBytes: file.contents.histogramBytes }));
    const drafts = draftsOf(files, ({ blocks }) => blocks.some(({ segment }) => rewritten.has(segment)));
    const writer = new SegmentWriter(folder, shelf);
    for (const { contents } of held) contents.isBeingStored = true;
    try {
      await writeDrafts(drafts, writer);
    } catch (error) {
      await folder.remove(writer.written.map(({ name }) => name));
      if (error instanceof LostSegmentError) shelf.passOver(error.segment, error.damage).catch(() => {});
      else this.fail(error);
      return undefined;
    } finally {
      for (const { contents } of held) contents.isBeingStored = false;
    }
    for (const segment of writer.written) {
      shelf.adopt(segment);
      for (const names of [this.writtenHere, this.unnamed]) names.add(segment.name);
    }
    const current = held.filter(({ file, contents }) => this.logdir.files.get(file.path)?.contents === contents);
    const heldBytes = (): number => current.reduce((bytes, { contents }) => bytes + contents.heldBytes, 0);
    const before = heldBytes();
    for (const { contents, series, entries, pieces } of drafts) contents.replace(series, entries, pieces);
    for (const { contents, histogramBytes } of held) contents.holdHistograms(-histogramBytes);
    const freedBytes = before - heldBytes();
    this.logdir.noteHeld(-freedBytes);
    shelf.reader.forget((segment) => rewritten.has(segment));
    const used = this.usedBytes();
    await this.remove(
      [...rewritten].filter((segment) => !used.has(segment) && this.unnamed.has(segment.name)).map(({ name }) => name),
    );
    return freedBytes;
  }

  /** The saved summaries of files that this load's run filter leaves out, which must survive a save. */
  private keptSummaries(): FileSummary[] {
    const { logdir, shelf } = this;
    return logdir.listedPaths
      .flatMap((path) => (logdir.files.has(path) ? [] : (shelf.kept.get(path) ?? [])))
      .filter(({ pieces }) => pieces.every(({ blocks }) => blocks.every(({ segment }) => !shelf.isLost(segment))));
  }

  private usedBytes(): Map<Segment, number> {
    return usedBytesIn([...this.files.map(({ contents }) => contents), ...this.keptSummaries()]);
  }

  /**
   * The segments worth merging: those that are mostly unused, and the smallest ones, for as long as each is at most
   * twice the size of all before it. Following a job then leaves a few segments of growing sizes, and rewrites no point
   * more than a few times.
   */
  private smallSegments(): Set<Segment> {
    const mayMerge = this.isIndex ? this.writtenHere : this.shelf.own;
    const used = [...this.usedBytes()].filter(([{ name }]) => mayMerge.has(name)).sort((a, b) => a[1] - b[1]);
    let merged = 0;
    const small = used.filter(([, bytes], at) => {
      const isTaken = (at === 0 || bytes <= 2 * merged) && merged + bytes <= MAX_MERGED_BYTES;
      if (isTaken) merged += bytes;
      return isTaken;
    });
    const sparse = used.filter(([segment, bytes]) => bytes < segment.bytes / 2);
    return new Set([...(small.length > 1 ? small : []), ...sparse].map(([segment]) => segment));
  }

  private async removeUnused(): Promise<void> {
    const used = new Set([SUMMARIES_NAME, PROFILES_NAME, ...[...this.usedBytes().keys()].map(({ name }) => name)]);
    const unused = (await this.folder.list()).filter(
      ({ path, modifiedMs = 0 }) =>
        !used.has(path) && (this.isIndex || this.shelf.own.has(path) || Date.now() - modifiedMs > ORPHAN_MS),
    );
    await this.remove(unused.map(({ path }) => path));
  }

  private async remove(names: string[]): Promise<void> {
    for (const name of names) for (const known of [this.shelf.own, this.unnamed]) known.delete(name);
    await this.folder.remove(names);
  }

  private fail(error: unknown): void {
    if (!this.failure && !this.isIndex)
      this.shelf.notice(
        `The cache cannot be written (${messageOf(error).replace(/\.$/, '')}), so the logs are kept in memory. Name another folder with --cache, or pass --no-cache.`,
      );
    this.failure ??= error;
  }
}

function usedBytesIn(files: readonly { pieces: StoredPiece[] }[]): Map<Segment, number> {
  const used = new Map<Segment, number>();
  for (const { segment, length } of new Set(
    files.flatMap(({ pieces }) => pieces).flatMap((piece): Block[] => piece.blocks),
  ))
    used.set(segment, (used.get(segment) ?? 0) + length);
  return used;
}
