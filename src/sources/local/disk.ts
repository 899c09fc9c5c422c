import type { Stats } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { LIMITS } from '../../format/limits';
import { INDEX_FOLDER, isIndexFile, isSettingsFile, isWorthListing } from '../event-files';
import type { Found } from '../found';
import { Lister, type ListerOptions } from '../listing';
import { checkFileCount, failureOf, type FileEntry, type Source, SourceError, tooDeep } from '../source';
import { DiskCalls } from './disk-calls';
import { diskError, openNodeBytes } from './open-node-bytes';

/** Few enough that the first files are found, and can be read, long before the last folder is entered. */
const PARALLEL_FOLDERS = 32;
/**
 * How many files of one folder are looked at together. Each pause of `DiskCalls` wakes every waiting call, so starting
 * all at once would take quadratic time.
 */
const PARALLEL_FILES = 64;

type OnFound = (files: FileEntry[]) => void;

/** A directory, a file or an archive on disk. */
export function diskSource(logdir: string, options?: ListerOptions): Source {
  const root = path.resolve(logdir);
  const lister = new Lister(openNodeBytes, options);
  return {
    get name() {
      return lister.name ?? (path.basename(root) || root);
    },
    pollSeconds: 5,
    mayAppear: true,
    async list(signal, watcher) {
      // The walk tells of event files as it goes, and would come upon the index too late.
      const index = watcher?.onIndex ? await indexIn(root, signal) : [];
      if (index.length > 0) await watcher?.onIndex?.(index);
      const found = await find(root, logdir, signal, (files) => lister.announce(files, watcher));
      return lister.list(found, signal, watcher);
    },
  };
}

async function indexIn(root: string, signal: AbortSignal): Promise<FileEntry[]> {
  const { files } = await walk(
    path.join(root, INDEX_FOLDER),
    signal,
    () => {},
    (name) => isIndexFile(`${INDEX_FOLDER}/${name}`),
  );
  return files.map((file) => ({ ...file, path: `${INDEX_FOLDER}/${file.path}` }));
}

async function find(root: string, shownRoot: string, signal: AbortSignal, onFound: OnFound): Promise<Found> {
  const stats = await stat(root).catch((error: unknown) => {
    throw diskError(shownRoot, error);
  });
  if (stats.isFile()) return { files: [entryOf(path.basename(root), root, stats)], failures: [], arePicked: true };
  if (!stats.isDirectory()) {
    const cause = `${shownRoot} is neither a file nor a directory.`;
    throw new SourceError({ kind: 'unreadable', cause, cure: 'Save it to a file first.' });
  }
  const found = await walk(root, signal, onFound);
  const ofRoot = found.failures.find((failed) => failed.path === '');
  if (ofRoot) throw new SourceError(ofRoot.failure);
  return { ...found, lookUp: (relative, folder) => lookUp(root, relative, folder) };
}

/** A link counts only while it stays in the logdir, or in the run's folder where that is itself linked in. */
async function lookUp(root: string, relative: string, folder: string): Promise<FileEntry | undefined> {
  try {
    const [real, ...homes] = await Promise.all([relative, '', folder].map((each) => realpath(path.join(root, each))));
    const stats = await stat(real);
    if (!stats.isFile() || !homes.some((home) => real.startsWith(path.join(home, path.sep)))) return undefined;
    return { ...entryOf(relative, real, stats), location: { kind: 'disk', path: real, isReal: true } };
  } catch {
    return undefined;
  }
}

/**
 * Each directory is entered once, so links cannot loop. Links are followed last, so that a run which is also linked to
 * keeps its real name.
 */
async function walk(root: string, signal: AbortSignal, onFound: OnFound, isWanted = isWorthListing): Promise<Found> {
  const found: Found = { files: [], failures: [] };
  const entered = new Set<string>();
  const links: string[] = [];
  const calls = new DiskCalls();
  const limit = pLimit(PARALLEL_FOLDERS);
  const realRoot = await realpath(root).catch(() => root);

  function note(relative: string, error: unknown): undefined {
    const failure = failureOf(diskError(path.join(root, relative), error));
    // Jobs delete files at any moment, and a link may point nowhere or at itself.
    const isGone = failure.kind === 'not-found' || (error as NodeJS.ErrnoException).code === 'ELOOP';
    if (!isGone) found.failures.push({ path: relative, failure });
  }

  /** Takes the file if it is one that counts. */
  async function look(relative: string): Promise<Stats | undefined> {
    const absolute = path.join(root, relative);
    const stats = await calls.stat(absolute).catch((error: unknown) => note(relative, error));
    if (stats?.isFile() && isWanted(relative)) {
      const entry = entryOf(relative, absolute, stats);
      checkFileCount(found.files.push(entry));
      onFound([entry]);
    }
    return stats;
  }

  /** Takes a folder's files, and returns the names of its folders. */
  async function readFolder(relative: string, prefix: string): Promise<string[]> {
    signal.throwIfAborted();
    const absolute = path.join(root, relative);
    const children = await calls.childrenOf(absolute).catch((error: unknown) => note(relative, error));
    const [folders, files]: string[][] = [[], []];
    for (const child of children ?? []) {
      if (child.isSymbolicLink()) links.push(prefix + child.name);
      else if (child.isDirectory()) folders.push(child.name);
      else if (isWanted(prefix + child.name)) files.push(prefix + child.name);
    }
    for (let at = 0; at < files.length; at += PARALLEL_FILES) {
      signal.throwIfAborted();
      await Promise.all(files.slice(at, at + PARALLEL_FILES).map(look));
    }
    // Runs then appear in nearly the order in which they are shown, `gpu_2` before `gpu_10`.
    return folders.sort((a, b) => a.length - b.length);
  }

  /**
   * `real` is the folder's path with links resolved. It is passed down, so that only a link needs a call to find it.
   */
  async function enter(relative: string, real: string): Promise<void> {
    if (entered.has(real)) return;
    entered.add(real);
    if (relative.split('/').length > LIMITS.folderDepth) return void found.failures.push(tooDeep(relative));
    const prefix = relative === '' ? '' : `${relative}/`;
    const folders = await limit(() => readFolder(relative, prefix));
    await Promise.all(folders.map((name) => enter(prefix + name, path.join(real, name))));
  }

  async function follow(link: string): Promise<void> {
    signal.throwIfAborted();
    // A link to a file of settings is not followed. Its values would be sent to clients, and it could lead to anyone's
    // private YAML file.
    if (isSettingsFile(link)) return;
    if (!(await look(link))?.isDirectory()) return;
    const real = await realpath(path.join(root, link)).catch((error: unknown) => note(link, error));
    // A link to a folder that holds the logdir is a loop too, and would bring in all of its neighbours.
    if (real === undefined || path.join(realRoot, path.sep).startsWith(path.join(real, path.sep))) return;
    await enter(link, real);
  }

  await enter('', realRoot).finally(limit.clearQueue);
  while (links.length > 0) for (const link of links.splice(0).sort()) await follow(link);
  return found;
}

function entryOf(relative: string, absolute: string, { size, mtimeMs, ctimeMs, ino }: Stats): FileEntry {
  const location = { kind: 'disk', path: absolute } as const;
  const version = `${size}-${ino}-${mtimeMs}`;
  return { path: relative, location, size, modifiedMs: mtimeMs, changedMs: ctimeMs, version, identity: String(ino) };
}
