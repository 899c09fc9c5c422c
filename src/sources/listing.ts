import { LIMITS } from '../format/limits';
import { OpenedArchives } from './archives/opened-archives';
import type { LookUp } from './artifacts/artifact';
import type { ArtifactFinder } from './artifacts/artifact-finder';
import {
  baseName,
  isArchive,
  isEventFile,
  isFinderLitter,
  isGzippedEventFile,
  isIndexFile,
  isNamedAsTrace,
  isSettingsFile,
  INDEX_FOLDER,
  looksPacked,
  mayBeArtifact,
  SNIFF_BYTES,
  startsWithRecord,
} from './event-files';
import type { Found, FoundFile } from './found';
import { joinGaps, NotedGaps } from './noted-gaps';
import { readRange } from './open-bytes';
import { settingsBeside, SettingsReader } from './settings-files';
import {
  type Artifact,
  checkFileCount,
  failureOf,
  type FileEntry,
  type Listing,
  type ListingWatcher,
  type OpenBytes,
  SourceError,
  stampOf,
  tooDeep,
} from './source';

export interface ListerOptions {
  /** For files that are passed on and not read: list gzipped event files, or all archives, as they are. */
  leavesPacked?: 'gzip' | 'all';
}

type Role = 'events' | 'archive' | 'trace' | 'other';

/**
 * Turns the files that any source finds into a listing: picks out the event files, opens archives, and reads settings
 * and the configs of artifacts. It remembers what it has read, so that a poll reads only what has changed.
 */
export class Lister {
  /** Set once the logdir has turned out to be a lone archive. */
  name: string | undefined;
  private readonly archives: OpenedArchives;
  private readonly noted: NotedGaps;
  private readonly settings: SettingsReader;
  private finder: ArtifactFinder | undefined;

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
    const listing: Listing = { files: [], failures: [...found.failures] };
    const archives: FileEntry[] = [];
    let others: FoundFile[] = [];
    for (const given of found.files) {
      const file = normalized(given);
      try {
        const role = this.roleByName(given) ?? (found.arePicked ? await this.roleByContent(file, signal) : 'other');
        if (role === 'events') listing.files.push(this.asEventFile(file));
        if (role === 'archive') archives.push(file);
        if (role === 'trace') others.push({ ...file, role });
        if (role === 'other') others.push(file);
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
      onOpened: ({ name, files, failures, others: packed }) => {
        if (isAlone) this.name = name;
        // An archive that was unpacked where it lies adds only the files of which it has more.
        const added = files.filter((file) => (file.size ?? Infinity) > (plainSizes.get(file.path) ?? -1));
        listing.files = listing.files.concat(added);
        listing.failures = listing.failures.concat(failures);
        others = [...packed, ...others];
        tell(watcher, added);
      },
    });
    const artifacts = await this.artifactsAmong(others, found.lookUp, signal);
    if (isAlone && listing.files.length + artifacts.length === 0 && listing.failures.length > 0) {
      throw new SourceError(listing.failures[0].failure);
    }
    // Damage to an archive that is the whole logdir may have cut any folder in it.
    const isCut = this.name !== undefined && listing.failures.some(({ path }) => path === archives[0]?.path);
    const noted = await this.noted.among(found.files, signal);
    const gaps = joinGaps(found, { cutShort: isCut ? [''] : [] }, ...noted);
    const paths = listing.files.map(({ path }) => path);
    const settingsFiles = others.filter(({ path }) => isSettingsFile(path));
    const read = await this.settings.readAll(settingsBeside(settingsFiles, paths) ?? [], signal);
    // Settings read from a file win over a manifest's copy of them.
    const all = [...[found, ...noted].flatMap(({ settings = [] }) => settings), ...read];
    const settings = settingsBeside(inOrder([...new Map(all.map((each) => [each.path, each])).values()]), paths);
    return {
      ...tidy(listing),
      ...gaps,
      ...(settings && { settings }),
      ...(artifacts.length > 0 && { artifacts }),
      ...(index.length > 0 && { index }),
    };
  }

  private async artifactsAmong(
    files: FoundFile[],
    lookUp: LookUp | undefined,
    signal: AbortSignal,
  ): Promise<Artifact[]> {
    if (!files.some(({ path, role }) => role ?? mayBeArtifact(path))) return [];
    this.finder ??= new (await import('./artifacts/artifact-finder')).ArtifactFinder(this.open);
    return inOrder(await this.finder.among(files, lookUp, signal));
  }

  private roleByName({ path, isEventFile: isVouchedFor, role }: FoundFile): Role | undefined {
    if (role || isNamedAsTrace(path)) return 'other';
    if (isArchive(path)) return isGzippedEventFile(path) || this.options.leavesPacked === 'all' ? 'events' : 'archive';
    if (isEventFile(path) || isVouchedFor) return 'events';
    return isFinderLitter(path) ? 'other' : undefined;
  }

  private async roleByContent(file: FileEntry, signal: AbortSignal): Promise<Role> {
    const head = await readRange(this.open, file.location, { start: 0, end: SNIFF_BYTES }, signal);
    if (startsWithRecord(head)) return 'events';
    const { whyNotATrace } = await import('./artifacts/trace-content');
    if (!(await whyNotATrace(this.open, file, signal))) return 'trace';
    return looksPacked(head) ? 'archive' : 'other';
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
function tidy({ files, failures }: Listing): Listing {
  const byPath = new Map<string, FileEntry>();
  for (const file of files) {
    const twin = byPath.get(file.path);
    if (isTooDeep(file)) failures.push(tooDeep(file.path));
    else if (!twin || (file.size ?? 0) > (twin.size ?? 0)) byPath.set(file.path, file);
  }
  checkFileCount(byPath.size);
  return { files: inOrder([...byPath.values()]), failures: inOrder(failures) };
}

function inOrder<Item extends { path: string }>(items: Item[]): Item[] {
  return items.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}
