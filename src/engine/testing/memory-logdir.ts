import { joinBytes } from '../../format/bytes';
import { inChunks } from '../../format/testing/read-log';
import { scalarPartsOf } from '../../model/run';
import { type Listing, type OpenBytes, type Source, SourceError } from '../../sources/source';
import { Engine, type EngineOptions } from '../engine';
import { inThreadParser, ParserPool } from '../ingest/parser-pool';

/** A logdir that a test can write to, and disturb in the middle of a read. */
export class MemoryLogdir implements Source {
  readonly pollSeconds = 5;
  readonly files: Map<string, Uint8Array>;
  chunkSizes = [2 ** 20];
  bytesSent = 0;
  beforeChunk: ((path: string) => void | Promise<void>) | undefined;
  private readonly versions = new WeakMap<Uint8Array, string>();
  /** A file keeps its identity when it is appended to, and gets another when it is set. */
  private readonly identities = new WeakMap<Uint8Array, string>();
  private readonly staleReplies = new Map<string, Uint8Array>();
  private nextVersion = 0;

  constructor(
    files: Record<string, Uint8Array> = {},
    readonly name = 'logs',
  ) {
    this.files = new Map(Object.entries(files));
  }

  append(path: string, bytes: Uint8Array): void {
    const before = this.files.get(path);
    if (before && bytes.length === 0) return;
    const after = joinBytes([before ?? new Uint8Array(0), bytes]);
    if (before) this.identities.set(after, this.labelIn(this.identities, before));
    this.files.set(path, after);
  }

  /** The next read gives the file as it is now, whatever is appended first, as a cache would. */
  answerStaleOnce(path: string): void {
    this.staleReplies.set(path, this.files.get(path) ?? new Uint8Array(0));
  }

  async list(): Promise<Listing> {
    const files = [...this.files].map(([path, bytes]) => {
      const location = { kind: 'disk', path, logdir: this } as const;
      const [version, identity] = [this.labelIn(this.versions, bytes), this.labelIn(this.identities, bytes)];
      return { path, location, size: bytes.length, version, identity };
    });
    return { files, failures: [] };
  }

  async *read(path: string, start: number, end?: number): AsyncGenerator<Uint8Array> {
    const stale = this.staleReplies.get(path);
    this.staleReplies.delete(path);
    const isOfThisFile = stale && this.identities.get(stale) === this.identities.get(this.bytesOf(path));
    for (const chunk of inChunks((isOfThisFile ? stale : this.bytesOf(path)).subarray(start, end), this.chunkSizes)) {
      await this.beforeChunk?.(path);
      this.bytesOf(path);
      this.bytesSent += chunk.length;
      yield chunk;
    }
  }

  private labelIn(labels: WeakMap<Uint8Array, string>, bytes: Uint8Array): string {
    const label = labels.get(bytes) ?? String(this.nextVersion++);
    labels.set(bytes, label);
    return label;
  }

  private bytesOf(path: string): Uint8Array {
    const bytes = this.files.get(path);
    if (bytes) return bytes;
    throw new SourceError({ kind: 'not-found', cause: `${path} does not exist.`, cure: 'Check the path.' });
  }
}

export const openMemory: OpenBytes = async (location, { start, end }) => {
  const { logdir, path } = location as unknown as { logdir: MemoryLogdir; path: string };
  return { chunks: logdir.read(path, start, end), isSeekable: true };
};

export function memoryEngine({ parsers = 1, ...options }: Partial<EngineOptions> & { parsers?: number } = {}): Engine {
  const pool = new ParserPool(Array.from({ length: parsers }, () => inThreadParser(openMemory)));
  return new Engine({ pool, openBytes: openMemory, ...options });
}

export async function loaded(logdir: MemoryLogdir, options?: Parameters<typeof memoryEngine>[0]): Promise<Engine> {
  const engine = memoryEngine(options);
  await engine.open(logdir).loaded;
  return engine;
}

/** The steps of a tag in the order written, by run. */
export function stepsOf(engine: Engine, tag = 'loss'): Record<string, number[]> {
  const entries = engine.dataset.runs.map((run) => [
    run.name,
    scalarPartsOf(run, tag).flatMap(({ pieces }) => pieces.flatMap(({ step }) => [...step])),
  ]);
  return Object.fromEntries(entries);
}
