import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { formatBytes } from '../format/bytes';
import { UserError } from '../runtime/node/terminal';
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

export function addPlaceOptions(command: Command): Command {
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

export function cacheAt({ cache, cacheSize }: CacheOptions): DiskCache {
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
