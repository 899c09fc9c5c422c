import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { buffersOf, type Rows } from '../../analysis/profile/rows';
import { sumOf, type TraceSummary } from '../../analysis/profile/summary';
import { messageOf } from '../../format/error-message';
import { LIMITS } from '../../format/limits';
import { textOfTrace } from '../../sources/artifacts/trace-content';
import { type Artifact, stampOf } from '../../sources/source';
import type { OpenArtifact } from '../artifact-bytes';
import type { Engine } from '../engine';
import type { Logdir } from '../ingest/logdir';
import type { TraceResult } from './read-trace';
import { TraceShelf } from './trace-shelf';

/** The reading of one version of one trace. */
export interface Reading {
  file: Artifact;
  /** Unpacked. */
  bytesRead: number;
  /** Undefined while it is under way. Its rows are taken out, and kept apart. */
  result?: TraceResult;
  /** Resolves also if the reading was given up, since nobody asked for it any more. */
  done: Promise<void>;
}

interface Held {
  shelf: TraceShelf;
  readings: Map<string, Reading & { askedAtMs: number }>;
  unsavedBytes: number;
}

/** Traces that are read at one time. Each holds all its events in memory meanwhile. */
const MAX_AT_ONCE = 4;
/** A client that waits asks again well within this. */
const ABANDONED_MS = 20_000;
/** Up to so much, the rows that a summary's reading gives are kept in case a timeline wants them. */
const SPARE_ROWS_BYTES = 2 ** 27;
const { signal: NEVER } = new AbortController();

/** Reads an engine's traces when they are first asked for. It keeps every summary, and the events of a few. */
export class TraceStore {
  private readonly held = new WeakMap<Logdir, Held>();
  private readonly limit: LimitFunction;
  private readonly rows = new LRUCache<string, Rows, OpenArtifact>({
    maxSize: LIMITS.timelineBytes,
    sizeCalculation: (rows) =>
      Math.min(
        LIMITS.timelineBytes,
        1 + sumOf(buffersOf(rows), (each) => each.byteLength) + sumOf(rows.names, (each) => each.length),
      ),
    ignoreFetchAbort: true,
    fetchMethod: (_, __, { context }) => this.limit(() => this.readRows(context)),
  });
  /** Ranks and cycles repeat the same long names. */
  private readonly names = new LRUCache<string, string>({ max: LIMITS.traceNames });

  constructor(
    private readonly engine: Engine,
    private readonly keepsRows: boolean,
  ) {
    this.limit = pLimit(Math.min(MAX_AT_ONCE, engine.pool.size));
  }

  /** Starts it if need be. A client that `mayLeave` must ask again now and then. With `retries`, a failure is not final. */
  reading(open: OpenArtifact, { mayLeave = false, retries = false } = {}): Reading {
    const { readings, shelf } = this.heldOf(open.logdir);
    const [file, askedAtMs] = [open.artifact, mayLeave ? performance.now() : Infinity];
    const known = readings.get(file.path);
    if (known && stampOf(known.file) === stampOf(file) && !(retries && known.result?.problem))
      return Object.assign(known, { askedAtMs });
    const reading: Reading & { askedAtMs: number } = { file, bytesRead: 0, askedAtMs, done: Promise.resolve() };
    const parse = async (): Promise<TraceResult | undefined> => {
      const isOutdated = readings.get(file.path) !== reading || !this.engine.logdirs.includes(open.logdir);
      if (isOutdated || performance.now() - reading.askedAtMs > ABANDONED_MS) return undefined;
      const wantsRows = this.keepsRows && this.rows.calculatedSize < SPARE_ROWS_BYTES;
      const { rows, ...result } = await this.run(file, wantsRows, (bytes) => void (reading.bytesRead += bytes));
      if (rows) this.rows.set(keyOf(open), rows);
      this.heldOf(open.logdir).unsavedBytes += reading.bytesRead;
      return result;
    };
    readings.set(file.path, reading);
    reading.done = shelf.find(file).then(async (summary) => {
      reading.result = summary ? { summary } : await this.limit(parse);
      if (reading.result?.summary) this.shareNames(reading.result.summary);
      if (!reading.result && readings.get(file.path) === reading) readings.delete(file.path);
    });
    return reading;
  }

  /** Whether its summary is to be had without reading it. */
  async isSummarised({ logdir, artifact }: OpenArtifact): Promise<boolean> {
    const { readings, shelf } = this.heldOf(logdir);
    return (readings.get(artifact.path)?.result ?? (await shelf.find(artifact))) !== undefined;
  }

  async rowsOf(open: OpenArtifact): Promise<Rows> {
    return this.rows.forceFetch(keyOf(open), { context: open });
  }

  /** Writes the summaries to an index, or to the cache if that would spare enough. Only an index's failure is thrown. */
  async save(logdir: Logdir): Promise<void> {
    const [held, { storage }] = [this.heldOf(logdir), logdir.options];
    const isIndex = storage?.home === 'index';
    if (!isIndex && held.unsavedBytes <= (storage?.minBytes ?? 0)) return;
    held.unsavedBytes = 0;
    const read = [...held.readings.values()].flatMap(({ file, result }) =>
      result?.summary ? [{ file, summary: result.summary }] : [],
    );
    await held.shelf.save(read).catch((error: unknown) => {
      if (isIndex) throw error;
      logdir.shelf?.notice(
        `The summaries of traces cannot be cached (${messageOf(error).replace(/\.$/, '')}). Name another folder with --cache.`,
      );
    });
  }

  private heldOf(logdir: Logdir): Held {
    const held = this.held.get(logdir) ?? {
      shelf: new TraceShelf(logdir, this.engine.openBytes),
      readings: new Map(),
      unsavedBytes: 0,
    };
    this.held.set(logdir, held);
    return held;
  }

  private async readRows({ artifact }: OpenArtifact): Promise<Rows> {
    const { rows, problem } = await this.run(artifact, true, () => {});
    if (!rows) throw new Error(`${artifact.path}: ${problem}`);
    return rows;
  }

  private run(file: Artifact, wantsRows: boolean, onProgress: (bytes: number) => void): Promise<TraceResult> {
    return this.engine.pool
      .readTrace({ location: textOfTrace(file), wantsRows }, onProgress, NEVER)
      .catch((error: unknown) => ({ problem: `It could not be read: ${messageOf(error)}. Profile fewer steps.` }));
  }

  private shareNames({ operators, kernels }: TraceSummary): void {
    for (const total of [...operators, ...kernels]) {
      total.name = this.names.get(total.name) ?? total.name;
      this.names.set(total.name, total.name);
    }
  }
}

const keyOf = ({ logdir, artifact }: OpenArtifact): string => `${logdir.id} ${stampOf(artifact)} ${artifact.path}`;
