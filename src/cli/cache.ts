import path from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { formatClock, plural } from '../analysis/format-number';
import { formatBytes } from '../format/bytes';
import { printable, UserError } from '../runtime/node/terminal';
import { DiskCache, USUAL_CACHE_BYTES, usualCacheDirectory } from '../segments/disk-cache';
import { localPath } from '../sources/node-source';

export interface CacheOptions {
  /** False for `--no-cache`. */
  cache?: string | false;
  cacheSize?: number;
}

export function addCacheOptions(command: Command): Command {
  return addPlaceOptions(command).option('--no-cache', 'keep everything in memory, and write nothing');
}

function addPlaceOptions(command: Command): Command {
  return command
    .option('--cache <dir>', "where parsed logs are kept (default: RANKBOARD_CACHE, or the system's cache folder)")
    .option(
      '--cache-size <size>',
      `the cache's cap (default: RANKBOARD_CACHE_SIZE, or ${formatBytes(USUAL_CACHE_BYTES)})`,
      parseSize,
    );
}

export function cacheOf(options: CacheOptions): DiskCache | undefined {
  return options.cache === false ? undefined : cacheAt(options);
}

function cacheAt({ cache, cacheSize }: CacheOptions): DiskCache {
  const { RANKBOARD_CACHE, RANKBOARD_CACHE_SIZE } = process.env;
  const given = cache || RANKBOARD_CACHE || usualCacheDirectory();
  const directory = localPath(given);
  if (directory === undefined) throw new UserError(`The cache must be a folder on disk, not ${given}.`);
  if (RANKBOARD_CACHE_SIZE && !cacheSize && !sizeIn(RANKBOARD_CACHE_SIZE))
    throw new UserError(`RANKBOARD_CACHE_SIZE is “${RANKBOARD_CACHE_SIZE}”. ${SIZE_CURE}`);
  return new DiskCache(path.resolve(directory), cacheSize ?? sizeIn(RANKBOARD_CACHE_SIZE ?? '') ?? USUAL_CACHE_BYTES);
}

const SIZE_CURE = 'Give a size such as 500MB or 8GB.';

/** Written here since the `bytes` package takes GB for GiB, and knows no GiB. */
function sizeIn(text: string): number | undefined {
  const [, amount, prefix, binary] = /^(\d+(?:\.\d+)?)\s*([kmgt])(i)?b?$/i.exec(text.trim()) ?? [];
  return Number(amount)
    ? Number(amount) * (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1)
    : undefined;
}

export function parseSize(text: string): number {
  const size = sizeIn(text);
  if (!size) throw new InvalidArgumentError(SIZE_CURE);
  return size;
}

export function addCacheCommand(program: Command): void {
  addPlaceOptions(program.command('cache'))
    .description('show what the cache of parsed logs holds, or clear it')
    .option('--clear', 'remove all of it; the logs themselves are not touched')
    .addOption(new Option('--json', 'print it as JSON').conflicts('clear'))
    .action(async (options: CacheOptions & { clear?: boolean; json?: boolean }) => {
      const cache = cacheAt(options);
      const { directory, maxBytes } = cache;
      const entries = await cache.entries();
      const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
      const what = `${formatBytes(bytes)} for ${plural(entries.length, 'logdir')}`;
      if (options.clear) {
        for (const entry of entries) await cache.remove(entry);
        const left = (await cache.entries()).reduce((sum, entry) => sum + entry.bytes, 0);
        if (left > 0)
          throw new UserError(
            `${formatBytes(left)} is left in ${directory}. Check its permissions, and whether a server is writing there.`,
          );
        return console.log(printable(`Removed ${what} from ${directory}.`));
      }
      const logdirs = entries.map(({ logdir, bytes, usedAtMs }) => ({ logdir, bytes, usedAtMs }));
      if (options.json) return console.log(JSON.stringify({ directory, bytes, maxBytes, logdirs }, null, 1));
      const lines = logdirs.map(
        (each) => `${formatBytes(each.bytes).padStart(9)}  ${formatClock(each.usedAtMs / 1000)}  ${each.logdir}`,
      );
      console.log(printable([`${directory} holds ${what}, of at most ${formatBytes(maxBytes)}.`, ...lines].join('\n')));
    });
}
