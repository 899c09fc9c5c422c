import { isArchive, isEventFile, isWorthListing } from '../event-files';
import { Lister } from '../listing';
import { openBytes } from '../open-bytes';
import { type FileEntry, type Gaps, type Listing, type ListingWatcher, type Source, SourceError } from '../source';

export interface DroppedFile {
  path: string;
  file: File;
}

/** What a drop knows beyond its files: its gaps, what could not be read, and a snapshot's settings. */
export type Lacks = Gaps & Partial<Pick<Listing, 'failures' | 'settings'>>;

/** Local files that stand as one logdir. */
export interface Drop {
  name: string;
  /** The files were picked singly, so they count by their content as well as by their names. */
  areLoose: boolean;
  /** Gives every file. It may also hand some to `onFound` earlier, as it finds them. */
  list(onFound?: (files: DroppedFile[]) => void): Promise<DroppedFile[]>;
  /** As of the last `list`. */
  lacks?(): Lacks;
  /**
   * Present where the browser can give a fresh `File`, which following a job needs. It also gives files that `list`
   * left out.
   */
  renew?(path: string): Promise<File | undefined>;
}

const AN_HOUR_MS = 3_600_000;

export function droppedSource(drop: Drop): Source {
  const lister = new Lister(openBytes);
  const canRenew = drop.renew !== undefined;
  /** Listed paths are normalised; the page knows each file by the path that it gave. */
  const givenPaths = new Map<string, string>();

  function entryOf({ path, file }: DroppedFile): FileEntry {
    const { size, lastModified } = file;
    const isFleeting = !canRenew && Date.now() - lastModified < AN_HOUR_MS;
    const location = { kind: 'blob', blob: file } as const;
    return { path, location, size, modifiedMs: lastModified, version: `${size}-${lastModified}`, isFleeting };
  }

  async function list(signal: AbortSignal, watcher?: ListingWatcher): Promise<Listing> {
    const onFound = (found: DroppedFile[]): void => {
      const named = found.filter(({ path }) => isEventFile(path));
      for (const { path } of named) if (!isArchive(path)) givenPaths.set(path.normalize('NFC'), path);
      lister.announce(named.map(entryOf), watcher);
    };
    const dropped = await drop.list(watcher && onFound).catch((error: unknown) => {
      throw error instanceof SourceError ? error : unreadableError(drop.name, error);
    });
    signal.throwIfAborted();
    // A file's size blocks on first use, so it is asked only of files that may count.
    const wanted = dropped.filter(({ path }) => drop.areLoose || isWorthListing(path));
    const files = wanted.map(entryOf);
    let byPath: Map<string, File> | undefined;
    const lookUp = async (path: string): Promise<FileEntry | undefined> => {
      byPath ??= new Map(dropped.map((each) => [each.path.normalize('NFC'), each.file]));
      const file = byPath.get(path) ?? (await drop.renew?.(path));
      return file && entryOf({ path, file });
    };
    const found = { files, failures: [], lookUp, arePicked: drop.areLoose, ...drop.lacks?.() };
    const listing = await lister.list(found, signal, watcher);
    const pathsOfFiles = new Map<Blob, string>(wanted.map(({ path, file }) => [file, path]));
    givenPaths.clear();
    for (const { path, location } of listing.files) {
      const given = location.kind === 'blob' ? pathsOfFiles.get(location.blob) : undefined;
      if (given !== undefined) givenPaths.set(path, given);
    }
    return listing;
  }

  async function renew(path: string): Promise<FileEntry | undefined> {
    const given = givenPaths.get(path);
    // What is not a dropped event file is an artifact, or a member of a dropped archive.
    if (given === undefined) {
      const { files, artifacts = [] } = await list(new AbortController().signal);
      return [...files, ...artifacts].find((file) => file.path === path);
    }
    const file = await drop.renew?.(given);
    return file && entryOf({ path, file });
  }

  return {
    get name() {
      return lister.name ?? drop.name;
    },
    // A lone archive has its folders inside it.
    get isLoose() {
      return drop.areLoose && lister.name === undefined;
    },
    pollSeconds: canRenew ? 5 : undefined,
    list,
    ...(canRenew && { renew }),
  };
}

/** Whether the browser says that a file or folder no longer exists, and not that it cannot be read. */
export function isNotFound(error: unknown): boolean {
  return (error as Error | undefined)?.name === 'NotFoundError';
}

export function unreadableError(name: string, error: unknown): SourceError {
  return new SourceError({
    kind: isNotFound(error) ? 'not-found' : 'unreadable',
    cause: `The browser could not read ${name}: it has moved, or you may not read it.`,
    cure: 'Check that it is still there, then drop it again.',
  });
}
