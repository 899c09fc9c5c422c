import pLimit from 'p-limit';
import type { TraceSummary } from '../../analysis/profile/summary';
import { LIMITS } from '../../format/limits';
import { DamageError } from '../../segments/encoding';
import { baseName, PROFILES_NAME } from '../../sources/event-files';
import { readRange } from '../../sources/open-bytes';
import { type Artifact, failureOf, type FileEntry, type OpenBytes, stampOf } from '../../sources/source';
import type { Logdir } from '../ingest/logdir';
import { samplesOf, verdictBySamples } from '../storage/freshness';
import { decodeStored, encodeStored, type StoredSummary } from './stored-summaries';

const PARALLEL_CHECKS = 8;
/** Of a hosted index, so many traces are asked whether they have changed. They speak for others of the stored size. */
const MAX_HOSTED_CHECKS = 8;
const TAIL_BYTES = 64;
const { signal: NEVER } = new AbortController();

/** Undefined where the listing would not show a change. */
const cacheStampOf = (file: Artifact): string | undefined =>
  (file.modifiedMs ?? file.version) === undefined ? undefined : [stampOf(file), file.identity, file.changedMs].join();

/** What the cache and the index hold of one load's traces. Nothing in it rejects but `save`. */
export class TraceShelf {
  private opening: Promise<Map<string, StoredSummary[]>> | undefined;
  private readonly limit = pLimit(PARALLEL_CHECKS);
  private readonly hostedChecks: Promise<boolean>[] = [];

  constructor(
    private readonly logdir: Logdir,
    private readonly open: OpenBytes,
  ) {}

  /** The stored summary that is still true of the file. */
  async find(file: Artifact): Promise<TraceSummary | undefined> {
    for (const stored of (await (this.opening ??= this.openAll())).get(file.path) ?? [])
      if (await this.isTrueOf(stored, file)) return stored.summary;
    return undefined;
  }

  /** Replaces what the load's own folder holds. A cache keeps its summaries of the traces that are not among these. */
  async save(read: readonly { file: Artifact; summary: TraceSummary }[]): Promise<void> {
    const { storage } = this.logdir.options;
    if (!storage) return;
    const isIndex = storage.home === 'index';
    const all = await this.limit.map(read, async ({ file, summary }): Promise<StoredSummary> => {
      const [{ path, location }, storedBytes] = [file, file.size ?? 0];
      if (!isIndex) return { path, stamp: cacheStampOf(file), storedBytes, samples: [], summary };
      const tail = await readRange(
        this.open,
        location,
        { start: Math.max(0, storedBytes - TAIL_BYTES), end: storedBytes },
        NEVER,
      );
      return { path, storedBytes, samples: await samplesOf(file, storedBytes, tail, 'index', this.open), summary };
    });
    const [paths, opened] = [new Set(all.map(({ path }) => path)), await this.opening];
    const others = (isIndex ? [] : (this.logdir.listing.artifacts ?? [])).filter(({ path }) => !paths.has(path));
    const kept = others.flatMap(({ path }) => opened?.get(path) ?? []);
    const worthKeeping = [...all, ...kept].filter(({ stamp }) => isIndex || stamp !== undefined);
    const name = storage.share ? `${storage.share}.${PROFILES_NAME}` : PROFILES_NAME;
    if (worthKeeping.length > 0) await storage.folderFor('').write(name, encodeStored(worthKeeping));
  }

  private async isTrueOf(stored: StoredSummary, file: Artifact): Promise<boolean> {
    if (stored.stamp !== undefined) return stored.stamp === cacheStampOf(file);
    const size = file.size ?? file.sizeHint;
    if ((size ?? stored.storedBytes) !== stored.storedBytes) return false;
    const check = (): Promise<boolean> =>
      this.limit(verdictBySamples, stored, file, this.open, NEVER).then(
        (verdict) => verdict === 'same',
        () => false,
      );
    if (file.location.kind !== 'url' || size === undefined) return check();
    if (this.hostedChecks.length < MAX_HOSTED_CHECKS) return this.hostedChecks[this.hostedChecks.push(check()) - 1];
    return (await Promise.all(this.hostedChecks)).every(Boolean) || check();
  }

  private async openAll(): Promise<Map<string, StoredSummary[]>> {
    const { options, listing, shelf } = this.logdir;
    const own = (await options.storage?.folderFor('').list()) ?? [];
    const byPath = new Map<string, StoredSummary[]>();
    const homes: [FileEntry[], 'cache' | 'index'][] = [[own, options.storage?.home ?? 'cache']];
    if (options.storage?.home !== 'index') homes.push([listing.index ?? [], 'index']);
    for (const [files, home] of homes) {
      for (const { location } of files.filter(({ path }) => baseName(path).endsWith(PROFILES_NAME))) {
        try {
          const bytes = await readRange(this.open, location, { start: 0, end: LIMITS.summariesBytes }, NEVER);
          for (const stored of decodeStored(bytes))
            byPath.set(stored.path, [stored, ...(byPath.get(stored.path) ?? []).slice(0, 2)]);
        } catch (error) {
          const why =
            error instanceof DamageError
              ? `are ${error.damage}`
              : `could not be read (${failureOf(error).cause.replace(/\.$/, '')})`;
          if (home === 'index') shelf?.notice(`The index’s summaries of traces ${why}, so the traces were read.`, home);
        }
      }
    }
    return byPath;
  }
}
