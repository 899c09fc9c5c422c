import pLimit from 'p-limit';
import { plural } from '../../analysis/format-number';
import { copyOf, joinBytes } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import type { LoadFilter } from '../../model/load-filter';
import { type Damage, DamageError } from '../../segments/encoding';
import { type FileSummary, isOutdated } from '../../segments/file-summary';
import type { Segment, SegmentOwner } from '../../segments/pieces';
import type { SegmentReader } from '../../segments/segment-reader';
import type { SegmentFolder } from '../../segments/segment-writer';
import { decodeSummaries } from '../../segments/summaries-file';
import { baseName, SUMMARIES_NAME } from '../../sources/event-files';
import { failureOf, type FileEntry, type OpenBytes } from '../../sources/source';
import { FindingsMemo } from '../findings/memo';
import { type Home, storedFormOf, type Verdict, verdictByListing, verdictBySamples } from './freshness';

// The shelf is the reading half of the cache and the index, and the keeper is the writing half. For one load, it opens
// the saved summaries, and finds for each event file the one that is still true of it (`freshness.ts`), so that the
// file need not be parsed. A load calls `begin`, `takeIndex` if its listing has an index, `match` as files are found,
// and `end`.
//
// Anything saved may turn out missing or damaged, also long after the load. It is then lost: the user gets a notice,
// and its event files are read in its place.

/** Where a load may write: the cache, or the index that is being made. */
export interface Storage {
  home: Home;
  /**
   * A tag filter leaves data unread, so each filter has a folder of its own. `variant` names the filter, and is empty
   * for none.
   */
  folderFor(variant: string): SegmentFolder;
  /** Event files of no more than this are not saved, unless memory is short. */
  minBytes?: number;
  /** Set under `index --shard`: the name of this process's own summaries file. */
  share?: string;
}

interface ShelfContext {
  reader: SegmentReader;
  openBytes: OpenBytes;
  /** Resolves once the files with a piece in the segment have been read again. Undefined if there are none. */
  readAgain(segment: Segment): Promise<void> | undefined;
  whenSynced(): Promise<void>;
  /** The most files of a hosted index to check against the host. If those are unchanged, the rest are trusted. */
  maxHostedChecks: number;
  onNotice(text: string): void;
}

export interface Match {
  summary: FileSummary;
  hasGrown: boolean;
}

/** A summary that has not been checked against its file yet. */
interface Candidate {
  summary: FileSummary;
  home: Home;
}

const PARALLEL_CHECKS = 12;

const CURES: Record<Home, string> = { cache: '', index: ' Run “rankboard index” on the logs to mend it.' };

export class Shelf implements SegmentOwner {
  readonly reader: SegmentReader;
  readonly folder: SegmentFolder | undefined;
  readonly memo: FindingsMemo;
  readonly notices: string[] = [];
  /** The names of the segments in `folder` that its summaries had, or that this load wrote. */
  readonly own = new Set<string>();
  /** The summaries in `folder`, by path. The keeper carries over those of files that this load leaves out. */
  kept = new Map<string, FileSummary>();
  /** How many files came from an index, and how many of those were trusted without a check of their own. */
  readonly indexed = { files: 0, unchecked: 0 };
  /** Hears of a segment of `folder` that was lost while in use. */
  onOwnLoss: ((segment: Segment, damage: Damage) => void) | undefined;
  private readonly segments = new Map<string, { segment: Segment; home: Home }>();
  private readonly lost = new Set<string>();
  private readonly limit = pLimit(PARALLEL_CHECKS);
  /** By the event file's path, the one that covers most bytes first. */
  private candidates = new Map<string, Candidate[]>();
  /** Folders whose summaries are yet to be read. `isOwn` marks `folder`, which this load writes to. */
  private unopened: { files: FileEntry[]; home: Home; isOwn: boolean }[] = [];
  /** The files of all those folders, by name. */
  private present = new Map<string, { file: FileEntry; home: Home }>();
  private hasSeenIndex = false;
  private staleFiles = { cache: 0, index: 0 };
  private opening: Promise<void> | undefined;

  constructor(
    readonly storage: Storage | undefined,
    private readonly filter: LoadFilter,
    private readonly context: ShelfContext,
  ) {
    this.reader = context.reader;
    this.memo = new FindingsMemo(storage !== undefined);
    this.folder = storage?.folderFor(this.variant);
  }

  /** Names the tag filter. */
  get variant(): string {
    const { tags, excludeTags } = this.filter;
    return tags || excludeTags ? JSON.stringify([tags || '', excludeTags || '']) : '';
  }

  /** Call before a load's listing. */
  async begin(): Promise<void> {
    this.end();
    this.hasSeenIndex = false;
    const { storage, folder } = this;
    if (!storage || !folder) return;
    this.addFolder(await folder.list(), storage.home, true);
    if (this.variant) this.addFolder(await storage.folderFor('').list(), storage.home, false);
  }

  /**
   * Takes in the logdir's own index. That of a dropped folder is ignored, since its files are being read before it is
   * found.
   */
  async takeIndex(files: FileEntry[], signal: AbortSignal): Promise<void> {
    if (this.hasSeenIndex || this.storage?.home === 'index' || files[0].location.kind === 'blob') return;
    this.hasSeenIndex = true;
    this.addFolder(files, 'index', false);
    await this.open(signal);
  }

  /** Call after the load. */
  end(): void {
    for (const home of ['cache', 'index'] as const) {
      const count = this.staleFiles[home];
      const were =
        count === 1
          ? 'has changed since the HOME was written, so it was'
          : 'have changed since the HOME was written, so they were';
      if (count > 0) this.notice(`${plural(count, 'file')} ${were.replace('HOME', home)} read again.`, home);
    }
    [this.candidates, this.unopened, this.present] = [new Map(), [], new Map()];
    [this.staleFiles, this.opening] = [{ cache: 0, index: 0 }, undefined];
  }

  /** How many of a file's bytes need no download, as far as is known without checking. */
  coveredBytesOf(path: string): number {
    return this.candidates.get(path)?.[0].summary.storedBytes ?? 0;
  }

  /** For each file, the summary to start from. Undefined if there are none at all. Nothing in it rejects. */
  match(entries: readonly FileEntry[], signal: AbortSignal): Map<FileEntry, Promise<Match | undefined>> | undefined {
    if (this.present.size === 0 || entries.length === 0) return undefined;
    const matches = this.open(signal).then(() => this.matchOpened(entries, signal));
    return new Map(entries.map((entry, at) => [entry, matches.then((all) => all[at]).catch(() => undefined)]));
  }

  /** Gives up a lost segment, and resolves once its event files have been read again. */
  async passOver(segment: Segment, damage: Damage): Promise<void> {
    const reading = this.context.readAgain(segment);
    if (reading && !this.lost.has(segment.name)) {
      this.lose(segment.name, damage, this.segments.get(segment.name)?.home ?? this.storage?.home ?? 'index');
      if (this.own.has(segment.name)) this.onOwnLoss?.(segment, damage);
    }
    await (reading ?? this.context.whenSynced());
  }

  isLost({ name }: Segment): boolean {
    return this.lost.has(name);
  }

  /** Takes in a segment that the keeper has just written. */
  adopt(segment: Segment): void {
    this.segments.set(segment.name, { segment, home: this.storage?.home ?? 'cache' });
    this.own.add(segment.name);
  }

  notice(text: string, home?: Home): void {
    // Whoever is making an index need not be told to.
    const whole = text + (home && this.storage?.home !== home ? CURES[home] : '');
    if (this.notices.includes(whole)) return;
    this.notices.push(whole);
    this.context.onNotice(whole);
  }

  private lose(name: string, damage: Damage, home: Home): void {
    this.lost.add(name);
    // Any process may clear the cache.
    if (home === 'cache' && damage === 'missing') return;
    this.notice(`A segment of the ${home} is ${damage}, so its event files were read again.`, home);
  }

  private addFolder(files: FileEntry[], home: Home, isOwn: boolean): void {
    for (const file of files) this.present.set(baseName(file.path), { file, home });
    this.unopened.push({ files, home, isOwn });
  }

  /**
   * Reads the summaries, once. It must follow the search for an index, since the cache's summaries may name the index's
   * segments.
   */
  private open(signal: AbortSignal): Promise<void> {
    return (this.opening ??= (async () => {
      for (const { files, home, isOwn } of this.unopened.splice(0)) {
        const takesShares = home === 'index' && isOwn && !this.storage?.share;
        for (const file of files) {
          const name = baseName(file.path);
          if (name === SUMMARIES_NAME || (takesShares && name.endsWith(SUMMARIES_NAME)))
            await this.openSummaries(file, home, isOwn ? files : undefined, signal);
        }
      }
      for (const list of this.candidates.values()) list.sort((a, b) => b.summary.bytesRead - a.summary.bytesRead);
    })());
  }

  private async openSummaries(
    file: FileEntry,
    home: Home,
    ownFiles: FileEntry[] | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    try {
      const bytes = await readSummaries(file, this.context.openBytes, signal);
      if (!bytes)
        return this.notice(
          'The host sends only whole files, so the index was passed over, and the event files were read.',
        );
      const { files, segments, findings } = decodeSummaries(bytes, (name, size) => this.segmentFor(name, size, home));
      const ownNames = new Set(ownFiles?.map(({ path }) => path));
      for (const { name } of segments) if (ownNames.has(name)) this.own.add(name);
      const current = files.filter((summary) => !isOutdated(summary));
      if (current.length < files.length && home === 'index')
        this.notice('The index is older than graphs and meshes, so the event files that may hold any were read.', home);
      const sound = current.filter(({ pieces }) =>
        pieces.every(({ blocks }) => blocks.every(({ segment }) => !this.isLost(segment))),
      );
      for (const summary of sound)
        this.candidates.set(summary.path, [
          ...(this.candidates.get(summary.path) ?? []).slice(0, 8),
          { summary, home },
        ]);
      if (ownFiles && home === 'cache') this.kept = new Map(sound.map((summary) => [summary.path, summary]));
      this.memo.load(findings);
    } catch (error) {
      signal.throwIfAborted();
      if (home === 'cache' && failureOf(error).kind === 'not-found') return;
      const what =
        error instanceof DamageError
          ? `is ${error.damage}`
          : `could not be read (${failureOf(error).cause.replace(/\.$/, '')})`;
      this.notice(`The ${home} ${what}, so the event files were read.`, home);
    }
  }

  private segmentFor(name: string, bytes: number, namedIn: Home): Segment {
    const { file, home = namedIn } = this.present.get(name) ?? {};
    if (!file) this.lose(name, 'missing', home);
    else if ((file.size ?? bytes) !== bytes) this.lose(name, (file.size ?? 0) < bytes ? 'cut short' : 'damaged', home);
    const segment = this.segments.get(name)?.segment ?? {
      name,
      bytes,
      location: file?.location ?? { kind: 'disk', path: '' },
      owner: this,
    };
    this.segments.set(name, { segment, home });
    return segment;
  }

  /**
   * Checking a hosted file costs two requests. So of many that look unchanged, only a few are checked unless one of
   * those differs.
   */
  private matchOpened(entries: readonly FileEntry[], signal: AbortSignal): Promise<Match | undefined>[] {
    const alike = entries.filter((entry) => this.looksAlikeOnHost(entry));
    const spotChecks = new Map(
      spotChecksAmong(alike, this.context.maxHostedChecks, (entry) => this.candidates.get(entry.path)?.[0].summary).map(
        (entry) => [entry, this.check(entry, signal)],
      ),
    );
    const areAllSame = Promise.all(spotChecks.values()).then((matches) =>
      matches.every((match) => match && !match.hasGrown),
    );
    const maySkip = new Set(alike);
    return entries.map(async (entry) => {
      if (spotChecks.has(entry)) return spotChecks.get(entry);
      if (!maySkip.has(entry) || !(await areAllSame)) return this.check(entry, signal);
      this.indexed.files++;
      // Where the listing has exact sizes, it has shown that the file did not grow.
      if (storedFormOf(entry).size === undefined) this.indexed.unchecked++;
      return { summary: (this.candidates.get(entry.path) as Candidate[])[0].summary, hasGrown: false };
    });
  }

  /** Whether the file is in a hosted index, and the listing gives it the size that it has there. */
  private looksAlikeOnHost(entry: FileEntry): boolean {
    const { summary, home } = this.candidates.get(entry.path)?.[0] ?? {};
    const { location, size = entry.sizeHint } = storedFormOf(entry);
    return home === 'index' && location.kind === 'url' && size === summary?.storedBytes;
  }

  private async check(entry: FileEntry, signal: AbortSignal): Promise<Match | undefined> {
    const candidates = this.candidates.get(entry.path) ?? [];
    for (const { summary, home } of candidates) {
      const bySamples = (): Promise<Verdict | undefined> =>
        this.limit(() => verdictBySamples(summary, entry, this.context.openBytes, signal)).catch(() => undefined);
      const verdict = verdictByListing(summary, entry, home) ?? (await bySamples());
      // Reading the file will meet the same failure, and report it.
      if (!verdict) return undefined;
      if (verdict === 'stale') continue;
      if (home === 'index') this.indexed.files++;
      return { summary, hasGrown: verdict === 'grown' };
    }
    for (const home of new Set(candidates.map((each) => each.home))) this.staleFiles[home]++;
    return undefined;
  }
}

/**
 * The files to check on behalf of all: half are those written to last, which are likeliest to have grown, and half are
 * spread over the rest.
 */
function spotChecksAmong(
  entries: FileEntry[],
  count: number,
  summaryOf: (entry: FileEntry) => FileSummary | undefined,
): FileEntry[] {
  if (entries.length <= count) return entries;
  const half = count / 2;
  const endOf = (entry: FileEntry): number => summaryOf(entry)?.contents.lastWallTime ?? 0;
  const latest = entries.toSorted((a, b) => endOf(b) - endOf(a) || 0).slice(0, half);
  const others = entries.filter((entry) => !latest.includes(entry));
  return [...latest, ...latest.map((_, at) => others[Math.floor((at * others.length) / half)])];
}

/** Undefined where the host has no ranges, so that every block would cost a whole segment. */
async function readSummaries(
  { location }: FileEntry,
  open: OpenBytes,
  signal: AbortSignal,
): Promise<Uint8Array | undefined> {
  const { chunks, isSeekable } = await open(location, { start: 0 }, signal);
  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    if (!isSeekable) break;
    if ((length += chunk.length) > LIMITS.summariesBytes) throw new DamageError();
    parts.push(copyOf(chunk));
  }
  return isSeekable ? joinBytes(parts) : undefined;
}
