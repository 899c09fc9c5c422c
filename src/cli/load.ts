import { type Command, Option } from 'commander';
import { Engine } from '../engine/engine';
import type { LogdirOptions } from '../engine/ingest/logdir';
import type { Load } from '../engine/load';
import { formatBytes } from '../format/bytes';
import { describeProblem } from '../format/records/problems';
import type { LoadFilter } from '../model/load-filter';
import { storageIn } from '../runtime/node/cache-storage';
import { nodePool } from '../runtime/node/node-pool';
import { showProgress, UserError, warn } from '../runtime/node/terminal';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { nodeSource } from '../sources/node-source';
import type { Failure, Source } from '../sources/source';
import { cacheOf, type CacheOptions, parseSize } from './cache';
import { addFilterOptions, filterOf } from './filters';

export interface LoadOptions extends LoadFilter, CacheOptions {
  maxMemory?: number;
}

/** Gives a command its LOGDIR, and the options that say how to load it. */
export function addLoadOptions(command: Command): Command {
  return addFilterOptions(command.argument('<logdir>', 'a directory, file, archive or URL')).addOption(
    maxMemoryOption(),
  );
}

export function maxMemoryOption(): Option {
  return new Option('--max-memory <size>', 'the most data to hold in memory, such as 8GB (default: 3GiB)').argParser(
    parseSize,
  );
}

/**
 * Loads the logdir for the length of `use`, through its index and the cache unless `readsEvents`. Throws if nothing
 * could be read, or if a limit cut the load short.
 */
export async function withLogdir<T>(
  logdir: string,
  options: LoadOptions & { readsEvents?: boolean },
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const filter = filterOf(options);
  const source = nodeSource(logdir);
  const storage = options.readsEvents ? undefined : storageIn(cacheOf(options), logdir);
  const engine = commandEngine(options.maxMemory, !options.readsEvents);
  try {
    await loadWhole(engine, source, { filter, storage });
    return await use(engine);
  } finally {
    await engine.saveCache('last');
    engine.close();
  }
}

export function commandEngine(maxMemoryBytes: number | undefined, usesSegments: boolean): Engine {
  return new Engine({ pool: nodePool(), openBytes: openNodeBytes, maxMemoryBytes, usesSegments, onNotice: warn });
}

export async function loadWhole(engine: Engine, source: Source, options: LogdirOptions): Promise<Load> {
  const { load, loaded } = engine.open(source, options);
  const hideProgress = showProgress(() => {
    const [{ bytesRead, bytes, filesDone, files }] = engine.status();
    return `Reading ${formatBytes(bytesRead)} of ${formatBytes(bytes)}, ${filesDone} of ${files} files`;
  });
  await loaded.finally(hideProgress);
  const [{ failure, firstFailed }] = engine.status();
  if (failure) throw new UserError(describeFailure(failure));
  if (firstFailed && engine.files.every((file) => file.failure && file.contents.records === 0)) {
    throw new UserError(`${firstFailed.path}: ${describeFailure(firstFailed.failure)}`);
  }
  return load;
}

export function describeFailure({ cause, cure, needsMemory }: Failure): string {
  return `${cause} ${cure}${needsMemory ? ' Or raise the limit, as in --max-memory 8GB.' : ''}`;
}

/** A sentence for each thing that is wrong with a file. */
export function fileTroubles(engine: Engine): string[] {
  return engine
    .fileRows()
    .flatMap(({ path, problems, failure }) =>
      [...problems.map(describeProblem), ...(failure ? [describeFailure(failure)] : [])].map(
        (words) => `${path}: ${words}`,
      ),
    );
}

export function warnOfFileTroubles(engine: Engine): void {
  fileTroubles(engine).forEach(warn);
}
