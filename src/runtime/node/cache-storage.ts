import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Storage } from '../../engine/storage/shelf';
import type { DiskCache } from '../../segments/disk-cache';
import { shownUrl, withoutSecrets } from '../../sources/address';
import { localPath } from '../../sources/node-source';

/** Less than this is parsed again in a blink, and is not worth the disk. */
const MIN_CACHED_BYTES = 8e6;

/** A logdir's place in the cache, which is the same by whatever path the logdir is reached. */
export function storageIn(cache: DiskCache | undefined, logdir: string): Storage | undefined {
  if (!cache) return undefined;
  const onDisk = localPath(logdir);
  const real = onDisk === undefined ? undefined : existsSync(onDisk) ? realpathSync(onDisk) : path.resolve(onDisk);
  const [address, label] = real === undefined ? [withoutSecrets(logdir), shownUrl(logdir)] : [real, real];
  return {
    home: 'cache',
    minBytes: MIN_CACHED_BYTES,
    folderFor: (variant) => cache.folderFor(address, variant ? `${label} (some tags)` : label, variant),
  };
}
