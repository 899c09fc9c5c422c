import type { EmbeddingConfig } from '../format/decode/projector-config';
import type { SettingValues } from '../format/decode/settings';
import { messageOf } from '../format/error-message';
import { LIMITS } from '../format/limits';
import type { S3Keys } from './address';

// What every source gives: a listing of files, a way to their bytes, and failures in words.

/** Where a file's bytes are. It is plain data, so that any parser thread can open it. */
export type Location =
  | { kind: 'blob'; blob: Blob }
  /**
   * With `isReal`, the path had no link in it when it was checked, and is refused if it has one by the time it is
   * opened.
   */
  | { kind: 'disk'; path: string; isReal?: boolean }
  | { kind: 'url'; url: string; headers?: Record<string, string>; advice?: HostAdvice; realm?: Realm; keys?: S3Keys }
  | GzipLocation;

export type Provider = 'aws' | 'google' | 'hugging-face';

/** The bucket or repository that a URL belongs to. This machine's credentials for its provider may be sent there. */
export interface Realm {
  /** Absent for a plain web address that turned out to be a bucket, which gets none of the machine's credentials. */
  provider?: Provider;
  url: string;
  /** What requests to S3 are signed for. */
  region?: string;
}

/** The unpacked bytes of a gzipped event file. */
export interface GzipLocation {
  kind: 'gzip';
  packed: Location;
  packedSize?: number;
  /** For messages. */
  name: string;
}

/** Text to paste: one, or one for each kind of server, by its name. */
export type Snippet = string | Record<string, string>;

/** What a failure needs to know about a host in order to name its cure. */
export interface HostAdvice {
  /** As the subject of a sentence. Absent means the URL's host name. */
  name?: string;
  /** What the host calls its token, if it takes one. */
  tokenLabel?: string;
  /** Whether it may take a user and a password instead. */
  takesLogin?: boolean;
  /** Whether what it takes is S3 keys. */
  takesKeys?: boolean;
  /** The origin that takes the token, if it is not the URL's. */
  tokenOrigin?: string;
  cures?: Partial<Record<FailureKind, string>>;
  /** What to do about credentials that it refuses, where that depends on where they came from. */
  renewal?: string;
  /** Set for a host that answers a burst with a bare 403 or 429, and wants this much quiet after it. */
  burstPauseMs?: number;
  /** The rule that lets a page read the host. `ORIGIN` stands for the page's. */
  corsRule?: Snippet;
}

export interface FileEntry {
  /** Decoded, with `/` between segments, relative to the logdir. */
  path: string;
  location: Location;
  /** Exact, or absent. */
  size?: number;
  /** What a manifest or a rounded index says: good for progress, and for nothing else. */
  sizeHint?: number;
  modifiedMs?: number;
  /** When its inode last changed. No program can set that back, as it can the time above. */
  changedMs?: number;
  /** Changes when the content does (an ETag, a generation), where the listing gives one. */
  version?: string;
  /** Stays while the file is appended to, and changes when another takes its place: an inode. */
  identity?: string;
  /** The bytes may be gone by the time an image is shown, so media must be kept while reading. */
  isFleeting?: boolean;
}

/**
 * Logs that exist, but are missing from this copy or not whole in it, so that findings do not blame the job. Each is a
 * folder's path. One that ends in `rank_N` may stand for that rank's files in a shared folder.
 */
export interface Gaps {
  /** Ranks that were left out when the logdir was copied. */
  leftOut?: string[];
  /** Where files may be cut, or lost: as in a damaged archive. '' is the whole logdir. */
  cutShort?: string[];
}

/** What a file of settings holds. A copy of the logdir carries this, and never the file. */
export interface SettingsFile {
  path: string;
  values: SettingValues;
  /** Why there are no values, as a sentence that names no place outside the logdir. */
  problem?: string;
}

/** `projected` is a file that a projector's config names. What is `undrawn` is only listed: never read or passed on. */
export const ARTIFACT_ROLES = ['trace', 'projector', 'projected', 'undrawn'] as const;
export type ArtifactRole = (typeof ARTIFACT_ROLES)[number];

/** A path in a config: that of an artifact, or why it leads to none, as sentences. */
export type NamedFile = { path: string; problem?: undefined } | { path?: undefined; problem: string };

export interface Embedding extends Pick<EmbeddingConfig, 'name' | 'shape' | 'spriteCell'> {
  /** Absent where the tensor is a variable of a checkpoint. */
  tensor?: NamedFile;
  metadata?: NamedFile;
  sprite?: NamedFile;
}

/** A file beside the event files that a panel decodes when it is shown. */
export interface Artifact extends FileEntry {
  role: ArtifactRole;
  /** Of a `projector`, in the order written. Entries may repeat. */
  embeddings?: Embedding[];
  /** Of a `projector`, as written. It is never followed. */
  checkpoint?: string;
  /** Why a `projector` could not be read whole, as sentences that name no place outside the logdir. */
  problem?: string;
}

export interface Listing extends Gaps {
  /** Event files only, with archives opened. */
  files: FileEntry[];
  /** In order of path. */
  artifacts?: Artifact[];
  /** Parts that could not be listed, such as one bad archive among sound files. */
  failures: { path: string; failure: Failure }[];
  /** Those that lie beside event files, in order of path. */
  settings?: SettingsFile[];
  /** The files of the logdir's own index. */
  index?: FileEntry[];
}

/** Hears of a listing while it is made. A source may tell it of any of its files, of one twice, or of none. */
export interface ListingWatcher {
  /** Is told of an index, and waited for, before it is told of any file. */
  onIndex?(files: FileEntry[]): Promise<void>;
  onFiles(files: FileEntry[]): void;
  /** The bytes that the source now holds in memory, having unpacked them. Aborting the listing stops their growth. */
  onUnpacked(bytes: number): void;
}

export interface Source {
  /** A short name for the logdir, such as its last path segment. */
  readonly name: string;
  /** How often `list` may be called to follow a job; undefined if the source cannot change or must not be polled. */
  readonly pollSeconds: number | undefined;
  /** Follow from the start, however old the files are. Like the two above, it may change with the first `list`. */
  readonly followsByDefault?: boolean;
  /** Polling goes on while the logdir does not exist, as before its job has started. */
  readonly mayAppear?: boolean;
  /** Its files were handed over without their folders, so being side by side does not make them one run. */
  readonly isLoose?: boolean;
  /** Throws a `SourceError` if nothing could be listed. */
  list(signal: AbortSignal, watcher?: ListingWatcher): Promise<Listing>;
  /** A fresh way to a file whose location has gone stale, as a dropped file's does once it grows. */
  renew?(path: string): Promise<FileEntry | undefined>;
}

/**
 * A file's stamp: all that a listing says of its content. What was read of a file is reused while its stamp is the
 * same.
 */
export function stampOf({ size, sizeHint, modifiedMs, version }: FileEntry): string {
  return [size ?? sizeHint, modifiedMs, version].join();
}

/** For progress and for ordering: it may be a guess, and is 0 if there is none. */
export function sizeOf({ size, sizeHint }: FileEntry): number {
  return size ?? sizeHint ?? 0;
}

export interface ByteRange {
  start: number;
  /** Exclusive. Absent means to the end of the file. */
  end?: number;
}

export interface ByteStream {
  /** Exactly the range, or less if the file ends first. A chunk is valid only until the next is asked for. */
  chunks: AsyncIterable<Uint8Array>;
  /** False if reading a range costs the whole file, so that media must be kept while reading. */
  isSeekable: boolean;
  /** The whole file's length, where the reply gave it. */
  size?: number;
}

/** Retries what is transient and throws a `SourceError` for the rest. A range past the end gives no bytes. */
export type OpenBytes = (location: Location, range: ByteRange, signal: AbortSignal) => Promise<ByteStream>;

export type FailureKind =
  | 'bad-address'
  | 'cors'
  | 'mixed-content'
  | 'unreachable'
  | 'not-found'
  | 'private'
  | 'rate-limited'
  | 'sign-in-page'
  | 'no-listing'
  | 'no-event-files'
  | 'host-error'
  | 'file-changed'
  | 'unreadable'
  | 'not-a-log'
  | 'bad-archive'
  | 'limit';

/** Why something could not be read, ready to show. It never holds a token or a URL's signature. */
export interface Failure {
  kind: FailureKind;
  /** The likely cause, as a sentence. */
  cause: string;
  /** What to do about it, as a sentence. */
  cure: string;
  /** Text to paste, such as a CORS rule. */
  snippet?: Snippet;
  /** Set where a token could help: the origin that it would be sent to, and what the host calls it. */
  token?: { origin: string; label: string; isKeys?: boolean };
  /** Set beside `token` where a user and a password could help too, or where the host asks for just that. */
  login?: 'possible' | 'asked';
  /** Set where the request carried a token, a password or a signature, which may itself be the cause: their origin. */
  signedInTo?: string;
  /** Set where a run or tag filter could help. */
  offersFilter?: boolean;
  /** Set where more memory could help. Each place that runs an engine has its own way to that. */
  needsMemory?: boolean;
  /** When a rate limit ends. */
  retryAtMs?: number;
}

export class SourceError extends Error {
  constructor(readonly failure: Failure) {
    super(`${failure.cause} ${failure.cure}`);
    this.name = 'SourceError';
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof SourceError) return error.failure;
  const reason = messageOf(error);
  return { kind: 'unreadable', cause: `Reading failed: ${reason.replace(/\.$/, '')}.`, cure: 'Try again.' };
}

export function limitError(cause: string, cure: string): SourceError {
  return new SourceError({ kind: 'limit', cause, cure });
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
