import type { LookUp } from './artifacts/artifact';
import type { ArtifactRole, FileEntry, Gaps, Listing } from './source';

export interface FoundFile extends FileEntry {
  /** The source knows it for an event file, whatever its name. */
  isEventFile?: boolean;
  /** The source knows it for an artifact with this role, whatever its name. */
  role?: ArtifactRole;
  /** A manifest names it, but it may not exist. */
  mayBeAbsent?: boolean;
}

/** The files that a source has found, before a `Lister` opens the archives among them and sorts out the rest. */
export interface Found extends Gaps {
  files: FoundFile[];
  failures: Listing['failures'];
  /** Settings that come without their files, as from a manifest. */
  settings?: Listing['settings'];
  lookUp?: LookUp;
  /** The user named these files one by one, so they count by their content as well as by their names. */
  arePicked?: boolean;
}
