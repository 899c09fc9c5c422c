import { viewOf } from '../format/bytes';
import { maskedCrc } from '../format/crc32c';
import { LIMITS } from '../format/limits';
import { HEADER_BYTES } from '../format/records';
import { companionKind, isEventFile } from './event-files';
import { readRange } from './open-bytes';
import { limitError, type FileEntry, type Listing, type OpenBytes } from './source';

export interface Found {
  files: FileEntry[];
  failures: Listing['failures'];
  arePicked?: boolean;
}

export interface ListerOptions {
  keepsGzip?: boolean;
}

export interface Lister {
  readonly name?: string;
  list(found: Found, signal: AbortSignal): Promise<Listing>;
}

export function createLister(open: OpenBytes, { keepsGzip }: ListerOptions = {}): Lister {
  void keepsGzip;
  return {
    async list(found, signal) {
      const listing: Listing = { files: [], companions: [], failures: found.failures };
      for (const file of found.files) {
        const what = companionKind(file.path);
        if (what) listing.companions.push({ path: file.path, what });
        if (isEventFile(file.path)) listing.files.push(file);
        else if (found.arePicked) {
          const head = await readRange(open, file.location, { start: 0, end: HEADER_BYTES }, signal);
          const view = viewOf(head);
          if (head.length === HEADER_BYTES && maskedCrc(view, 0, 8) === view.getInt32(8, true))
            listing.files.push(file);
        }
      }
      listing.files.sort((a, b) => (a.path < b.path ? -1 : 1));
      return listing;
    },
  };
}

export function checkFileCount(count: number): void {
  if (count <= LIMITS.eventFiles) return;
  const cause = `The logdir is past the limit of ${LIMITS.eventFiles.toLocaleString('en-US')} event files.`;
  throw limitError(cause, 'Open one of its folders.');
}

export function tooDeep(path: string): Listing['failures'][number] {
  const cause = `It is past the limit of ${LIMITS.folderDepth} nested folders, perhaps through a link that loops.`;
  return { path, failure: { kind: 'limit', cause, cure: 'Open that folder by itself.' } };
}
