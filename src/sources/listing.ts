import { LIMITS } from '../format/limits';
import { OpenedArchives } from './archives/opened-archives';
import {
  baseName,
  companionKind,
  isArchive,
  isEventFile,
  isFinderLitter,
  isGzippedEventFile,
  isIndexFile,
  isSettingsFile,
  INDEX_FOLDER,
  looksPacked,
  SNIFF_BYTES,
  startsWithRecord,
} from './event-files';
import { joinGaps, NotedGaps } from './noted-gaps';
import { readRange } from './open-bytes';
import { settingsBeside, SettingsReader } from './settings-files';
import {
  checkFileCount,
  failureOf,
  type FileEntry,
  type Gaps,
  type Listing,
  type ListingWatcher,
  type OpenBytes,
  SourceError,
  stampOf,
  tooDeep,
} from './source';

export interface FoundFile extends FileEntry {
  /** The source vouches for it, whatever its name. */
  isEventFile?: boolean;
}

/** What a source holds before its archives are opened. */
export interface Found extends Gaps {
  files: FoundFile[];
  failures: Listing['failures'];
  /** Settings that come without their files, as from a manifest. */
  settings?: Listing['settings'];
  /** The user named these files one by one, so they count by their content as well as by their names. */
  arePicked?: boolean;
}

export interface ListerOptions {
  /** For files that are passed on and not read: list gzipped event files, or all archives, as they are. */
  leavesPacked?: 'gzip' | 'all';
}

type Role = 'events' | 'archive' | 'other';

/** Applies the rules that all sources share to the files that one of them finds. */
export class Lister {
  /** Set once the logdir has turned out to be a lone archive. */
  name: string | undefined;
  private readonly archives: OpenedArchives;
  private readonly noted: NotedGaps;
  private readonly settings: SettingsReader;

  constructor(
    private readonly open: OpenBytes,
    private readonly options: ListerOptions = {},
  ) {
    this.archives = new OpenedArchives(open);
    this.noted = new NotedGaps(open);
    this.settings = new SettingsReader(open);
  }

  /** For a walk that is still going on: passes on the files whose names show them to be event files. */
  announce(files: readonly FoundFile[], watcher: ListingWatcher | undefined): void {
    const named = watcher ? files.filter((file) => this.roleByName(file) === 'events') : [];
    tell(
      watcher,
      named.map((file) => this.asEventFile(normalized(file))),
    );
  }

  /** The watcher hears of the plain files before any archive is opened, and of an archive's files once it is. */
  async list(found: Found, signal: AbortSignal, watcher?: ListingWatcher): Promise<Listing> {
    const isAlone = found.arePicked === true && found.files.length === 1;
    const listing: Listing = { files: [], companions: [], failures: [...found.failures] };
    const archives: FileEntry[] = [];
    let settingsFiles = found.files.filter(({ path }) => isSettingsFile(path)).map(normalized);
    for (const given of found.files) {
      const file = normalized(given);
      const what = companionKind(file.path);
      if (what) listing.companions.push({ path: file.path, what });
      try {
        const role = this.roleByName(given) ?? (found.arePicked ? await this.roleByContent(file, signal) : 'other');
        if (role === 'events') listing.files.push(this.asEventFile(file));
        if (role === 'archive') archives.push(file);
      } catch (error) {
        signal.throwIfAborted();
        listing.failures.push({ path: file.path, failure: failureOf(error) });
      }
    }
    checkFileCount(listing.files.length);
    const index = found.files.filter(({ path }) => path.startsWith(`${INDEX_FOLDER}/`) && isIndexFile(path));
    if (index.length > 0) await watcher?.onIndex?.(index);
    tell(watcher, listing.files);

    const plainSizes = new Map(listing.files.map((file) => [file.path, file.size ?? file.sizeHint ?? Infinity]));
    await this.archives.openAll(archives, {
      signal,
      isAlone,
      areBesideLogs: plainSizes.size > 0,
      onUnpacked: (bytes) => watcher?.onUnpacked(bytes),
      onOpened: ({ name, files, companions, failures, settingsFiles: packed = [] }) => {
        if (isAlone) this.name = name;
        // An archive that was unpacked where it lies adds only the files of which it has more.
        const added = files.filter((file) => (file.size ?? Infinity) > (plainSizes.get(file.path) ?? -1));
        listing.files = listing.files.concat(added);
        listing.companions = listing.companions.concat(companions);
        listing.failures = listing.failures.concat(failures);
        settingsFiles = packed.concat(settingsFiles);
        tell(watcher, added);
      },
    });
    if (isAlone && listing.files.length === 0 && listing.failures.length > 0) {
      throw new SourceError(listing.failures[0].failure);
    }
    // A lone archive's failure names no folder of the logdir, since it is all of them.
    const isCut = this.name !== undefined && listing.failures.some(({ path }) => path === archives[0]?.path);
    const noted = await this.noted.among(found.files, signal);
    const gaps = joinGaps(found, { cutShort: isCut ? [''] : [] }, ...noted);
    const paths = listing.files.map(({ path }) => path);
    const read = await this.settings.readAll(settingsBeside(settingsFiles, paths) ?? [], signal);
    // A file counts over what a manifest remembers of it.
    const all = [...[found, ...noted].flatMap(({ settings = [] }) => settings), ...read];
    const settings = settingsBeside(inOrder([...new Map(all.map((each) => [each.path, each])).values()]), paths);
    return { ...tidy(listing), ...gaps, ...(settings && { settings }), ...(index.length > 0 && { index }) };
  }

  private roleByName({ path, isEventFile: isVouchedFor }: FoundFile): Role | undefined {
    if (isArchive(path)) return isGzippedEventFile(path) || this.options.leavesPacked === 'all' ? 'events' : 'archive';
    if (isEventFile(path) || isVouchedFor) return 'events';
    return isFinderLitter(path) ? 'other' : undefined;
  }

  private async roleByContent({ location }: FileEntry, signal: AbortSignal): Promise<Role> {
    const head = await readRange(this.open, location, { start: 0, end: SNIFF_BYTES }, signal);
    return startsWithRecord(head) ? 'events' : looksPacked(head) ? 'archive' : 'other';
  }

  /** A gzipped event file is unpacked by whoever reads it, so its size is not known before. */
  private asEventFile(file: FileEntry): FileEntry {
    if (this.options.leavesPacked || !isGzippedEventFile(file.path)) return file;
    const { size, sizeHint, location: packed, ...rest } = file;
    const location = { kind: 'gzip', packed, packedSize: size, name: baseName(file.path) } as const;
    return { ...rest, location, sizeHint: size ?? sizeHint, version: stampOf(file) };
  }
}

function normalized({ isEventFile: _, ...file }: FoundFile): FileEntry {
  return { ...file, path: file.path.normalize('NFC') };
}

function isTooDeep({ path }: FileEntry): boolean {
  return path.split('/').length > LIMITS.folderDepth + 1;
}

function tell(watcher: ListingWatcher | undefined, files: FileEntry[]): void {
  if (files.length > 0) watcher?.onFiles(files.filter((file) => !isTooDeep(file)));
}

/** One entry a path, in a fixed order and within the limits. */
function tidy({ files, companions, failures }: Listing): Listing {
  const byPath = new Map<string, FileEntry>();
  for (const file of files) {
    const twin = byPath.get(file.path);
    if (isTooDeep(file)) failures.push(tooDeep(file.path));
    else if (!twin || (file.size ?? 0) > (twin.size ?? 0)) byPath.set(file.path, file);
  }
  checkFileCount(byPath.size);
  return { files: inOrder([...byPath.values()]), companions: inOrder(companions), failures: inOrder(failures) };
}

function inOrder<Item extends { path: string }>(items: Item[]): Item[] {
  return items.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}
