import pLimit from 'p-limit';
import { LIMITS } from '../../format/limits';
import { nextTask } from '../../format/next-task';
import { isWorthListing } from '../event-files';
import type { Listing } from '../source';
import { type Drop, type DroppedFile, isNotFound, unreadableError } from './dropped';

// Turns what the user drops or picks into lists of files. It runs on the page's thread, since a folder's entries cannot
// be sent to a worker.

/** A file that the user handed over singly. `current` gives it as it is now, where the browser can. */
export interface LooseFile {
  file: File;
  current?(): Promise<File>;
}

export interface GivenFiles {
  folders: Drop[];
  loose: LooseFile[];
}

/** The browser handles all waiting answers in one task. So few calls are under way, and they pause now and then. */
const CALLS_IN_FLIGHT = 16;
const LONGEST_TURN_MS = 5;
/** Few enough that the first files are found, and can be read, long before the last folder is entered. */
const PARALLEL_FOLDERS = 16;

const isDirectory = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;
const fileOf = (entry: FileSystemEntry): Promise<File> =>
  new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));

/** Must be called within the `drop` event, after which the items are gone. */
export function fromDataTransfer({ items }: DataTransfer): GivenFiles {
  const given: GivenFiles = { folders: [], loose: [] };
  for (const item of items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry && isDirectory(entry)) given.folders.push(folderOf(entry));
    else if (file) given.loose.push({ file, current: entry ? () => fileOf(entry) : undefined });
  }
  return given;
}

function folderOf(root: FileSystemDirectoryEntry): Drop {
  const entries = new Map<string, FileSystemEntry>();
  const limited = pLimit(CALLS_IN_FLIGHT);
  const inFolder = pLimit(PARALLEL_FOLDERS);
  let turn = { startMs: 0, hasCome: Promise.resolve() };
  const ask = <T>(call: () => Promise<T>): Promise<T> =>
    limited(() => {
      const nowMs = performance.now();
      if (nowMs - turn.startMs > LONGEST_TURN_MS) turn = { startMs: nowMs, hasCome: nextTask() };
      return turn.hasCome.then(call);
    });
  let lastListed: DroppedFile[] = [];
  let lastFailures: Listing['failures'] = [];

  async function list(onFound?: (files: DroppedFile[]) => void): Promise<DroppedFile[]> {
    const failures: Listing['failures'] = [];
    async function visit(entry: FileSystemEntry, path: string, depth: number): Promise<DroppedFile[]> {
      // One level more than the limit is listed, so that the limit is reported and not silently applied.
      if (isDirectory(entry)) return depth > LIMITS.folderDepth ? [] : walk(entry, `${path}/`, depth + 1);
      entries.set(path, entry);
      if (!isWorthListing(path)) return [];
      const files = [{ path, file: await ask(() => fileOf(entry)) }];
      onFound?.(files);
      return files;
    }
    async function walk(directory: FileSystemDirectoryEntry, prefix: string, depth: number): Promise<DroppedFile[]> {
      const visits = (await inFolder(() => ask(() => childrenOf(directory)))).map((entry) => {
        const path = prefix + entry.name;
        // What was deleted meanwhile is simply not there. What only cannot be read now stays as it was.
        return visit(entry, path, depth).catch((error: unknown) => {
          if (isNotFound(error)) return [];
          const known = lastListed.filter((file) => `${file.path}/`.startsWith(`${path}/`));
          if (known.length === 0) failures.push({ path, failure: unreadableError(path, error).failure });
          return known;
        });
      });
      return (await Promise.all(visits)).flat();
    }
    [lastListed, lastFailures] = [await walk(root, '', 0), failures];
    return lastListed;
  }

  return {
    name: root.name,
    areLoose: false,
    list,
    lacks: () => ({ failures: lastFailures }),
    async renew(path) {
      const entry = entries.get(path);
      return entry && fileOf(entry).catch(() => undefined);
    },
  };
}

async function childrenOf(directory: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = directory.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return children;
    children.push(...some);
  }
}

/** From a file input. Those of a folder input have paths that begin with the folder's name. */
export function fromFileList(list: FileList): GivenFiles {
  const folders = new Map<string, DroppedFile[]>();
  const loose: LooseFile[] = [];
  for (const file of list) {
    const [folder, ...rest] = file.webkitRelativePath.split('/');
    const files = folders.get(folder) ?? [];
    if (rest.length === 0) loose.push({ file });
    else folders.set(folder, files);
    files.push({ path: rest.join('/'), file });
  }
  return { loose, folders: [...folders].map(([name, files]) => ({ name, areLoose: false, list: async () => files })) };
}
