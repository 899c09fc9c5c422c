import type { FileEntry } from '../source';
import type { LookUp } from './artifact';

const MAX_REMEMBERED = 500_000;

/**
 * Remembers the files of a host's listing that are of no interest by their names, in case a projector's config names
 * them.
 */
export class Bystanders {
  private readonly entries = new Map<string, () => FileEntry | Promise<FileEntry>>();

  readonly lookUp: LookUp = async (path) => this.entries.get(path)?.();

  add(path: string, entry: () => FileEntry | Promise<FileEntry>): void {
    if (this.entries.size < MAX_REMEMBERED) this.entries.set(path.normalize('NFC'), entry);
  }
}
