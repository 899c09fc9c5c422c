import { randomBytes } from 'node:crypto';
import { access, constants, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { joinBytes } from '../format/bytes';
import { isSegmentName, PROFILES_NAME, SUMMARIES_NAME } from '../sources/event-files';
import type { FileEntry, Location } from '../sources/source';
import { batchesOf } from './pieces';
import type { SegmentFolder } from './segment-writer';

const WRITE_BYTES = 2 ** 20;

/** The summaries of one share of an index, until they are merged. */
export const shareName = (share: number, shares: number): string => `${share}-of-${shares}.${SUMMARIES_NAME}`;

/** Nothing else is ever listed or removed, so a folder that the user named by mistake loses nothing. */
function isOurs(name: string): boolean {
  return (
    isSegmentName(name) ||
    name === SUMMARIES_NAME ||
    name === PROFILES_NAME ||
    /^(\d+-of-\d+\.summaries(\.profiles)?|[0-9a-f]{24}\.partial)$/.test(name)
  );
}

/** Needs no lock: every file is renamed into place, which is atomic on NFS too, and segments have random names. */
export class DiskFolder implements SegmentFolder {
  constructor(
    readonly directory: string,
    private readonly isPrivate = false,
  ) {}

  async list(): Promise<(FileEntry & { size: number })[]> {
    const names = await readdir(this.directory).catch(() => []);
    const entries = names.filter(isOurs).map(async (name) => {
      const location = { kind: 'disk', path: path.join(this.directory, name) } as const;
      const stats = await stat(location.path).catch(() => undefined);
      return stats?.isFile() ? [{ path: name, location, size: stats.size, modifiedMs: stats.mtimeMs }] : [];
    });
    return (await Promise.all(entries)).flat();
  }

  async create(): Promise<void> {
    await mkdir(this.directory, { recursive: true, mode: this.isPrivate ? 0o700 : undefined });
  }

  /** Rejects as a write would. */
  async checkWritable(): Promise<void> {
    await this.create();
    await access(this.directory, constants.W_OK);
  }

  async write(name: string, parts: readonly Uint8Array[]): Promise<Location> {
    await this.create();
    const [scratch, target] = [`${randomBytes(12).toString('hex')}.partial`, name].map((each) =>
      path.join(this.directory, each),
    );
    function* joined(): Generator<Uint8Array> {
      for (const some of batchesOf(parts, ({ length }) => length, WRITE_BYTES))
        yield some.length === 1 ? some[0] : joinBytes(some);
    }
    try {
      await writeFile(scratch, joined(), { flag: 'wx', mode: this.isPrivate ? 0o600 : undefined });
      await rename(scratch, target);
    } catch (error) {
      await rm(scratch, { force: true }).catch(() => {});
      throw error;
    }
    return { kind: 'disk', path: target };
  }

  async remove(names: readonly string[]): Promise<void> {
    await Promise.allSettled(names.map((name) => rm(path.join(this.directory, name))));
  }
}
