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
  private nextVersion = 0;

  constructor(
    files: Record<string, Uint8Array> = {},
    readonly name = 'logs',
  ) {
    this.files = new Map(Object.entries(files));
  }

  append(path: string, bytes: Uint8Array): void {
    this.files.set(path, joinBytes([this.files.get(path) ?? new Uint8Array(0), bytes]));
  }

  async list(): Promise<Listing> {
    const files = [...this.files].map(([path, bytes]) => {
      if (!this.versions.has(bytes)) this.versions.set(bytes, String(this.nextVersion++));
      const location = { kind: 'disk', path, logdir: this } as const;
      return { path, location, size: bytes.length, version: this.versions.get(bytes) };
    });
    return { files, companions: [], failures: [] };
  }

  async *read(path: string, start: number, end?: number): AsyncGenerator<Uint8Array> {
    for (const chunk of inChunks(this.bytesOf(path).subarray(start, end), this.chunkSizes)) {
      await this.beforeChunk?.(path);
      this.bytesOf(path);
      this.bytesSent += chunk.length;
      yield chunk;
    }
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
