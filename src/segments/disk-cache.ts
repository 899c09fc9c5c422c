import { createHash } from 'node:crypto';
import { readdir, readFile, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { formatBytes } from '../format/bytes';
import type { FileEntry, Location } from '../sources/source';
import { DiskFolder } from './disk-folder';
import type { SegmentFolder } from './segment-writer';

export const USUAL_CACHE_BYTES = 2e9;

/** A file in each entry that names its logdir, for people. It is touched whenever the entry is used. */
const LABEL_NAME = 'logdir.txt';
const ENTRY_NAME = /^[0-9a-f]{24}$/;

export interface CacheEntry {
  directory: string;
  logdir: string;
  bytes: number;
  usedAtMs: number;
}

export function usualCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const ofPlatform: Record<string, string | undefined> = {
    darwin: path.join(homedir(), 'Library', 'Caches'),
    win32: LOCALAPPDATA,
  };
  return path.join(
    XDG_CACHE_HOME || ofPlatform[process.platform] || path.join(homedir(), '.cache'),
    'rankboard',
    'logs',
  );
}

/** A folder for each logdir that was read, within one cap on size. Any process may remove any of them at any time. */
export class DiskCache {
  constructor(
    readonly directory: string,
    readonly maxBytes: number,
  ) {}

  /** `address` must differ between logdirs, and is only hashed, as is `variant`. `label` is written down for people. */
  folderFor(address: string, label: string, variant: string): SegmentFolder {
    const name = createHash('sha256')
      .update(JSON.stringify([process.getuid?.(), address, variant]))
      .digest('hex');
    return new CacheFolder(path.join(this.directory, name.slice(0, 24)), label, this);
  }

  /** The entries that this user owns, the most recently used first. */
  async entries(): Promise<CacheEntry[]> {
    const names = await readdir(this.directory).catch(() => []);
    const entries = await Promise.all(
      names.filter((name) => ENTRY_NAME.test(name)).map((name) => entryAt(path.join(this.directory, name))),
    );
    return entries.flatMap((entry) => entry ?? []).sort((a, b) => b.usedAtMs - a.usedAtMs);
  }

  async remove({ directory }: CacheEntry): Promise<void> {
    const folder = new DiskFolder(directory);
    await folder.remove((await folder.list()).map((file) => file.path));
    await rm(path.join(directory, LABEL_NAME), { force: true });
    // Another process may be writing there.
    await rmdir(directory).catch(() => {});
  }

  /** Removes the entries of other logdirs, the least recently used first. Throws if that cannot be enough. */
  async makeRoom(bytes: number, forDirectory: string): Promise<void> {
    const entries = await this.entries();
    const others = entries.filter(({ directory }) => directory !== forDirectory);
    const sizeOf = (some: CacheEntry[]): number => some.reduce((sum, entry) => sum + entry.bytes, 0);
    let excess = sizeOf(entries) + bytes - this.maxBytes;
    if (excess > sizeOf(others))
      throw new Error(`these logs need more than its cap of ${formatBytes(this.maxBytes)}, which --cache-size raises`);
    for (const entry of others.reverse()) {
      if (excess <= 0) return;
      await this.remove(entry);
      excess -= entry.bytes;
    }
  }
}

/** A cache may be shared, and another user could put anything in an entry. So only our own are trusted. */
async function isOwn(directory: string): Promise<boolean> {
  const stats = await stat(directory).catch(() => undefined);
  return stats !== undefined && stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
}

async function entryAt(directory: string): Promise<CacheEntry | undefined> {
  if (!(await isOwn(directory))) return undefined;
  const label = path.join(directory, LABEL_NAME);
  return {
    directory,
    logdir: (await readFile(label, 'utf8').catch(() => '')).trimEnd(),
    bytes: (await new DiskFolder(directory).list()).reduce((sum, { size }) => sum + size, 0),
    usedAtMs: (await stat(label).catch(() => undefined))?.mtimeMs ?? 0,
  };
}

class CacheFolder extends DiskFolder {
  constructor(
    directory: string,
    private readonly label: string,
    private readonly cache: DiskCache,
  ) {
    super(directory, true);
  }

  override async list(): Promise<(FileEntry & { size: number })[]> {
    if (!(await isOwn(this.directory))) return [];
    await utimes(path.join(this.directory, LABEL_NAME), new Date(), new Date()).catch(() => {});
    return super.list();
  }

  override async write(name: string, parts: readonly Uint8Array[]): Promise<Location> {
    await this.cache.makeRoom(
      parts.reduce((sum, { length }) => sum + length, 0),
      this.directory,
    );
    await this.create();
    if (!(await isOwn(this.directory))) throw new Error(`${this.directory} belongs to another user`);
    await writeFile(path.join(this.directory, LABEL_NAME), `${this.label}\n`, { mode: 0o600 });
    return super.write(name, parts);
  }
}
