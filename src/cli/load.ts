import { type Command, InvalidArgumentError, Option } from 'commander';
import { Engine } from '../engine/engine';
import { formatBytes } from '../format/bytes';
import { describeProblem } from '../format/records/problems';
import type { LoadFilter } from '../model/load-filter';
import { nodePool } from '../runtime/node/node-pool';
import { showProgress, UserError, warn } from '../runtime/node/terminal';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { nodeSource } from '../sources/node-source';
import type { Failure } from '../sources/source';
import { addFilterOptions, filterOf } from './filters';

export interface LoadOptions extends LoadFilter {
  maxMemory?: number;
}

/** Gives a command its LOGDIR, and the options that say how to load it. */
export function addLoadOptions(command: Command): Command {
  return addFilterOptions(command.argument('<logdir>', 'a directory, file, archive or URL')).addOption(
    maxMemoryOption(),
  );
}

export function maxMemoryOption(): Option {
  return new Option('--max-memory <size>', 'the most data to hold, such as 8GB (default: 3GiB)').argParser(parseSize);
}

function parseSize(text: string): number {
  const [, amount, prefix, binary] = /^(\d+(?:\.\d+)?)\s*([kmgt])(i)?b?$/i.exec(text.trim()) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Give a size such as 500MB or 8GB.');
  return Number(amount) * (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1);
}

/** Loads the logdir for the length of `use`. Throws if nothing could be read, or if a limit cut the load short. */
export async function withLogdir<T>(
  logdir: string,
  options: LoadOptions,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const filter = filterOf(options);
  const source = nodeSource(logdir);
  const engine = new Engine({ pool: nodePool(), openBytes: openNodeBytes, maxMemoryBytes: options.maxMemory });
  const { loaded } = engine.open(source, { filter });
  const hideProgress = showProgress(() => {
    const [{ bytesRead, bytes, filesDone, files }] = engine.status();
    return `Reading ${formatBytes(bytesRead)} of ${formatBytes(bytes)}, ${filesDone} of ${files} files`;
  });
  try {
    await loaded.finally(hideProgress);
    const [{ failure, firstFailed }] = engine.status();
    if (failure) throw new UserError(describeFailure(failure));
    if (firstFailed && engine.files.every((file) => file.failure && file.contents.records === 0)) {
      throw new UserError(`${firstFailed.path}: ${describeFailure(firstFailed.failure)}`);
    }
    return await use(engine);
  } finally {
    engine.close();
  }
}

function describeFailure({ cause, cure }: Failure): string {
  return `${cause} ${cure}${cause.includes('in memory') ? ' Or raise the limit, as in --max-memory 8GB.' : ''}`;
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
