import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { LIMITS } from '../../format/limits';
import { isWorthListing } from '../event-files';
import { createLister, type Found, type ListerOptions } from '../listing';
import { checkFileCount, failureOf, type FileEntry, type Source, SourceError, tooDeep } from '../source';
import { diskError, openNodeBytes } from './open-node-bytes';

/** A directory, a file or an archive on disk. */
export function diskSource(logdir: string, options?: ListerOptions): Source {
  const root = path.resolve(logdir);
  const lister = createLister(openNodeBytes, options);
  return {
    get name() {
      return lister.name ?? (path.basename(root) || root);
    },
    pollSeconds: 5,
    list: async (signal) => lister.list(await find(root, logdir, signal), signal),
  };
}

async function find(root: string, shownRoot: string, signal: AbortSignal): Promise<Found> {
  const stats = await stat(root).catch((error: unknown) => {
    throw diskError(shownRoot, error);
  });
  if (stats.isFile()) return { files: [entryOf(path.basename(root), root, stats)], failures: [], arePicked: true };
  if (!stats.isDirectory()) {
    const cause = `${shownRoot} is neither a file nor a directory.`;
    throw new SourceError({ kind: 'unreadable', cause, cure: 'Save it to a file first.' });
  }
  const found = await walk(root, signal);
  const ofRoot = found.failures.find((failed) => failed.path === '');
  if (ofRoot) throw new SourceError(ofRoot.failure);
  return found;
}

/** Each directory is entered once, so links cannot loop. Links wait their turn, so a run keeps its real name. */
async function walk(root: string, signal: AbortSignal): Promise<Found> {
  const found: Found = { files: [], failures: [] };
  const entered = new Set<string>();
  const links: string[] = [];

  function note(relative: string, error: unknown): undefined {
    const failure = failureOf(diskError(path.join(root, relative), error));
    // Jobs delete files at any moment, and a link may point nowhere or at itself.
    const isGone = failure.kind === 'not-found' || (error as NodeJS.ErrnoException).code === 'ELOOP';
    if (!isGone) found.failures.push({ path: relative, failure });
  }

  async function visit(relative: string): Promise<void> {
    signal.throwIfAborted();
    const absolute = path.join(root, relative);
    const stats = await stat(absolute).catch((error: unknown) => note(relative, error));
    if (stats?.isFile() && isWorthListing(relative)) {
      checkFileCount(found.files.push(entryOf(relative, absolute, stats)));
    } else if (stats?.isDirectory()) {
      const real = await realpath(absolute).catch((error: unknown) => note(relative, error));
      if (real === undefined || entered.has(real)) return;
      // A link to a folder that holds the logdir is a loop too, and would bring in all of its neighbours.
      if (relative !== '' && path.join(realRoot, path.sep).startsWith(path.join(real, path.sep))) return;
      entered.add(real);
      await enter(relative, absolute);
    }
  }

  async function enter(relative: string, absolute: string): Promise<void> {
    if (relative.split('/').length > LIMITS.folderDepth) return void found.failures.push(tooDeep(relative));
    const children = await readdir(absolute, { withFileTypes: true }).catch((error: unknown) => note(relative, error));
    const visits = (children ?? []).map(async (child) => {
      const childPath = relative === '' ? child.name : `${relative}/${child.name}`;
      if (child.isSymbolicLink()) links.push(childPath);
      else if (child.isDirectory() || isWorthListing(childPath)) await visit(childPath);
    });
    await Promise.all(visits);
  }

  const realRoot = await realpath(root).catch(() => root);
  await visit('');
  while (links.length > 0) for (const link of links.splice(0).sort()) await visit(link);
  return found;
}

function entryOf(relative: string, absolute: string, { size, mtimeMs, ino }: Stats): FileEntry {
  const location = { kind: 'disk', path: absolute } as const;
  return { path: relative, location, size, modifiedMs: mtimeMs, version: `${size}-${ino}-${mtimeMs}` };
}
