import { formatBytes } from '../format/bytes';
import { LIMITS } from '../format/limits';
import type { Expansion } from './archives/expand';
import {
  companionKind,
  isArchive,
  isEventFile,
  isFinderLitter,
  looksPacked,
  SNIFF_BYTES,
  startsWithRecord,
  withoutArchiveEnding,
} from './event-files';
import { readRange } from './open-bytes';
import pLimit from 'p-limit';
import {
  checkFileCount,
  failureOf,
  type FileEntry,
  type Listing,
  type OpenBytes,
  SourceError,
  tooDeep,
} from './source';

const PARALLEL_ARCHIVES = 4;
/** A hosted tar file must be downloaded to be listed. One this large beside event files is most likely a model. */
const LARGE_TAR_BYTES = 256e6;

export interface FoundFile extends FileEntry {
  /** The source vouches for it, whatever its name. */
  isEventFile?: boolean;
}

/** What a source holds before its archives are opened. */
export interface Found {
  files: FoundFile[];
  failures: Listing['failures'];
  /** The user named these files one by one, so they count by their content as well as by their names. */
  arePicked?: boolean;
}

export interface ListerOptions {
  /** For files that are passed on and not read: list gzipped event files, or all archives, as they are. */
  leavesPacked?: 'gzip' | 'all';
}

export interface Lister {
  /** Set once the logdir has turned out to be a lone archive. */
  readonly name: string | undefined;
  list(found: Found, signal: AbortSignal): Promise<Listing>;
}

type Opened = Map<string, { stamp: string; expansion: Expansion }>;

/** Applies the rules that all sources share. It remembers each archive's contents until the archive changes. */
export function createLister(open: OpenBytes, { leavesPacked }: ListerOptions = {}): Lister {
  let opened: Opened = new Map();
  let name: string | undefined;

  async function roleOf(
    file: FoundFile,
    isPicked: boolean,
    signal: AbortSignal,
  ): Promise<'events' | 'packed' | 'other'> {
    const { path } = file;
    if (isArchive(path)) {
      const isLeft = leavesPacked === 'all' || (leavesPacked === 'gzip' && withoutArchiveEnding(path) === path);
      return isLeft ? 'events' : 'packed';
    }
    if (isEventFile(path) || file.isEventFile) return 'events';
    if (!isPicked || isFinderLitter(path)) return 'other';
    const head = await readRange(open, file.location, { start: 0, end: SNIFF_BYTES }, signal);
    return startsWithRecord(head) ? 'events' : looksPacked(head) ? 'packed' : 'other';
  }

  async function list(found: Found, signal: AbortSignal): Promise<Listing> {
    const isAlone = found.arePicked === true && found.files.length === 1;
    const listing: Listing = { files: [], companions: [], failures: [...found.failures] };
    const archives: FileEntry[] = [];
    for (const given of found.files) {
      const { isEventFile, ...file } = { ...given, path: given.path.normalize('NFC') };
      const what = companionKind(file.path);
      if (what) listing.companions.push({ path: file.path, what });
      const role = await roleOf({ ...file, isEventFile }, found.arePicked === true, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        listing.failures.push({ path: file.path, failure: failureOf(error) });
      });
      if (role === 'events') listing.files.push(file);
      if (role === 'packed') archives.push(file);
    }

    const plainSizes = new Map(listing.files.map((file) => [file.path, file.size ?? file.sizeHint ?? Infinity]));
    const kept: Opened = new Map();
    const limit = pLimit(PARALLEL_ARCHIVES);
    const expandOnce = async (file: FileEntry): Promise<Expansion> => {
      if (plainSizes.size > 0 && isLargeHostedTar(file)) return passedOver(file);
      const stamp = [file.size ?? file.sizeHint, file.modifiedMs, file.version, isAlone].join();
      const known = opened.get(file.path);
      const expansion =
        known?.stamp === stamp
          ? known.expansion
          : await (await import('./archives/expand')).expand(file, { open, signal, isAlone });
      const wouldRecur = expansion.failures.every(({ failure }) => ['bad-archive', 'limit'].includes(failure.kind));
      if (wouldRecur) kept.set(file.path, { stamp, expansion });
      return expansion;
    };
    for (const expansion of await Promise.all(archives.map((file) => limit(() => expandOnce(file))))) {
      if (isAlone) name = expansion.name;
      // An archive that was unpacked where it lies adds only the files of which it has more.
      const added = expansion.files.filter((file) => (file.size ?? Infinity) > (plainSizes.get(file.path) ?? -1));
      listing.files = listing.files.concat(added);
      listing.companions = listing.companions.concat(expansion.companions);
      listing.failures = listing.failures.concat(expansion.failures);
    }
    opened = kept;
    if (isAlone && listing.files.length === 0 && listing.failures.length > 0) {
      throw new SourceError(listing.failures[0].failure);
    }
    return tidy(listing);
  }

  return {
    get name() {
      return name;
    },
    list,
  };
}

function isLargeHostedTar({ path, location, size, sizeHint }: FileEntry): boolean {
  return location.kind === 'url' && /\.(tar\.gz|tgz)$/i.test(path) && (size ?? sizeHint ?? 0) > LARGE_TAR_BYTES;
}

function passedOver({ path }: FileEntry): Expansion {
  const cause = `It is over ${formatBytes(LARGE_TAR_BYTES)} and lies beside event files, so it was not downloaded.`;
  const failure = { kind: 'limit', cause, cure: 'If it holds logs, open it by its own address.' } as const;
  return { files: [], companions: [], failures: [{ path, failure }] };
}

/** One entry a path, in a fixed order and within the limits. */
function tidy({ files, companions, failures }: Listing): Listing {
  const byPath = new Map<string, FileEntry>();
  for (const file of files) {
    const twin = byPath.get(file.path);
    if (file.path.split('/').length > LIMITS.folderDepth + 1) failures.push(tooDeep(file.path));
    else if (!twin || (file.size ?? 0) > (twin.size ?? 0)) byPath.set(file.path, file);
  }
  checkFileCount(byPath.size);
  const inOrder = <T extends { path: string }>(items: T[]): T[] =>
    items.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  return { files: inOrder([...byPath.values()]), companions: inOrder(companions), failures: inOrder(failures) };
}
