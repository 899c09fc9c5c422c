import pLimit from 'p-limit';
import { bytesOf, copyOf, formatBytes } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { passedOn } from '../artifacts/artifact';
import { baseName, isEventFile, mayBeTrace } from '../event-files';
import { whyWithheld, worthReporting } from '../log-content';
import { settingsBeside } from '../settings-files';
import {
  type Artifact,
  type ArtifactRole,
  type FailureKind,
  failureOf,
  type FileEntry,
  type Gaps,
  limitError,
  type Listing,
  type Location,
  type OpenBytes,
  SourceError,
} from '../source';
import { renewingBytes } from './renewing-bytes';
import { block, type LeftOut, MARKER, PIECE_BYTES, toBase64, VERSION } from './snapshot';
import { gzipped, type SizedFile, sizeIfTooLarge } from './snapshot-size';

// Writes a snapshot, in the format that `snapshot.ts` describes and reads. Event files go in first, and must all fit.
// Artifacts then take the room that is left, the smallest first.

export interface SnapshotLogdir {
  name: string;
  files: FileEntry[];
  artifacts?: Artifact[];
  /** Files that are known to be missing. */
  failures?: Listing['failures'];
  areLoose?: boolean;
  settings?: Listing['settings'];
  /** What the snapshot lacks of the logdir, given the files that turned out to be unreadable. */
  gaps?(kept: string[], unread: string[]): Gaps;
  renew?(path: string): Promise<FileEntry | undefined>;
}

interface PackedSnapshot {
  /** The bytes of the HTML file. */
  chunks: Uint8Array<ArrayBuffer>[];
  /** The count of event files. */
  files: number;
  /** The count of the other files, which are of traces and embeddings. */
  artifacts: number;
  leftOut: Listing['failures'];
}

interface Candidate extends SizedFile {
  logdir: number;
  path: string;
  role?: ArtifactRole;
}

const PARALLEL_CHECKS = 8;
const MAX_NAMED = 20;
/** These failures end the packing: every other file would meet them too, and a later try may succeed. */
const OF_THE_HOST: FailureKind[] = ['unreachable', 'rate-limited', 'cors', 'mixed-content'];
const REASONS: Partial<Record<FailureKind, LeftOut['files'][number]['reason']>> = {
  'not-found': 'gone',
  'file-changed': 'changed',
  'not-a-log': 'not-a-log',
  limit: 'too-large',
};
/** Room that artifacts must leave for the header and the end block. */
const SPARE_BYTES = 2 ** 22;

/**
 * A file that cannot be read whole, or is no event log, is left out, and the snapshot says so. So is an artifact that
 * does not fit. Throws if no file is left.
 */
export async function packSnapshot(
  template: string,
  logdirs: SnapshotLogdir[],
  view: string,
  openBytes: OpenBytes,
  signal: AbortSignal,
): Promise<PackedSnapshot> {
  // The page's own code, which comes earlier, may hold the marker's text too.
  const at = template.lastIndexOf(MARKER);
  if (at < 0) throw new Error('The snapshot template has no marker');
  const leftOut = logdirs.flatMap(({ failures = [] }) => failures);
  function leaveOut({ path, role }: Candidate, error: unknown): undefined {
    signal.throwIfAborted();
    const failure = failureOf(error);
    if (OF_THE_HOST.includes(failure.kind) || (failure.kind === 'limit' && !role)) throw error;
    leftOut.push({ path, failure });
  }

  const candidates = candidatesIn(logdirs, openBytes);
  let room = LIMITS.snapshotBytes - template.length;
  const sound = await soundAmong(candidates, leaveOut, signal);
  const logs = sound.filter(({ role }) => !role);
  const artifacts = sound.filter(({ role }) => role).sort((a, b) => a.bytes - b.bytes);
  const estimate = await sizeIfTooLarge(logs, room, signal);
  if (estimate !== undefined) throw tooLarge(estimate + template.length);

  // The header names only the files that turn out to be whole, so it is written last.
  const named = logdirs.map(({ name }) => ({ name, paths: [] as string[] }));
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  for (const file of [...logs, ...artifacts]) {
    const { paths } = named[file.logdir];
    const own = await blocksOf(file, paths.length, room - (file.role ? SPARE_BYTES : 0), signal).catch(
      (error: unknown) => leaveOut(file, error),
    );
    if (!own) continue;
    paths.push(packedPathOf(file));
    pieces.push(...own);
    room -= lengthOf(own);
  }
  if (named.every(({ paths }) => paths.length === 0)) throw nothingLeft(leftOut);
  const packed = named.flatMap(({ paths }) => paths);
  const files = packed.filter(isEventFile).length;
  const described = logdirs.map(({ files: own, failures = [], areLoose, settings, gaps }, logdir) => {
    const paths = named[logdir].paths.filter(isEventFile);
    const isPacked = new Set(paths);
    const unread = [...own, ...failures].map(({ path }) => path).filter((path) => !isPacked.has(asEventFile(path)));
    return {
      ...named[logdir],
      ...(areLoose && { areLoose }),
      ...gaps?.(paths, unread),
      settings: settingsBeside(settings, paths),
    };
  });
  const chunks = [
    bytesOf(template.slice(0, at) + block({ version: VERSION, view, logdirs: described })),
    ...pieces,
    bytesOf(block({ pieces: pieces.length, leftOut: summaryOf(leftOut) }) + template.slice(at + MARKER.length)),
  ];
  if (lengthOf(chunks) > LIMITS.snapshotBytes) throw tooLarge();
  return { chunks, files, artifacts: packed.length - files, leftOut };
}

function candidatesIn(logdirs: SnapshotLogdir[], openBytes: OpenBytes): Candidate[] {
  // A gzipped file keeps its name, so it goes in as it is, with any damage that it has.
  const storedAt = ({ location }: FileEntry): Location => (location.kind === 'gzip' ? location.packed : location);
  return logdirs.flatMap(({ files, artifacts, renew }, logdir) =>
    [...files, ...passedOn(artifacts)].map((file: FileEntry & Partial<Artifact>) => ({
      logdir,
      path: file.path,
      role: file.role,
      location: storedAt(file),
      bytes: file.size ?? file.sizeHint ?? 0,
      open: renewingBytes(openBytes, async () => {
        const fresh = await renew?.(file.path);
        return fresh && storedAt(fresh);
      }),
    })),
  );
}

async function soundAmong(
  candidates: Candidate[],
  leaveOut: (file: Candidate, error: unknown) => void,
  signal: AbortSignal,
): Promise<Candidate[]> {
  const limit = pLimit(PARALLEL_CHECKS);
  const checks = limit.map(candidates, async (file) => {
    try {
      const refusal = await whyWithheld(file.open, file, signal);
      if (refusal) throw new SourceError(refusal);
      return [file];
    } catch (error) {
      leaveOut(file, error);
      return [];
    }
  });
  return (await checks.finally(limit.clearQueue)).flat();
}

async function blocksOf(
  candidate: Candidate,
  file: number,
  roomBytes: number,
  signal: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>[]> {
  const estimate = candidate.role && (await sizeIfTooLarge([candidate], roomBytes, signal));
  if (estimate) throw tooLarge();
  const blocks: Uint8Array<ArrayBuffer>[] = [];
  for await (const piece of piecesOf(candidate, signal)) {
    blocks.push(bytesOf(block({ logdir: candidate.logdir, file, gzip: toBase64(await gzipped(piece)) })));
    if (lengthOf(blocks) > roomBytes) throw tooLarge();
  }
  return blocks;
}

async function* piecesOf({ location, open }: Candidate, signal: AbortSignal): AsyncGenerator<Blob> {
  let held: Uint8Array<ArrayBuffer>[] = [];
  let room = PIECE_BYTES;
  for await (let chunk of (await open(location, { start: 0 }, signal)).chunks) {
    while (chunk.length >= room) {
      yield new Blob([...held, copyOf(chunk.subarray(0, room))]);
      [chunk, held, room] = [chunk.subarray(room), [], PIECE_BYTES];
    }
    held.push(copyOf(chunk));
    room -= chunk.length;
  }
  if (room < PIECE_BYTES) yield new Blob(held);
}

function lengthOf(chunks: Uint8Array[]): number {
  return chunks.reduce((length, chunk) => length + chunk.length, 0);
}

/** A file that was recognised by its content gets `tfevents` in its name, so that the snapshot's reader takes it. */
function asEventFile(path: string): string {
  return isEventFile(path) ? path : `${path.slice(0, -baseName(path).length)}tfevents.${baseName(path)}`;
}

function packedPathOf({ path, role }: Candidate): string {
  if (!role) return asEventFile(path);
  return role === 'trace' && !mayBeTrace(path) ? `${path}.pt.trace.json` : path;
}

function summaryOf(leftOut: Listing['failures']): LeftOut | undefined {
  const isWithheld = ({ failure }: Listing['failures'][number]): boolean => failure.kind === 'not-a-log';
  const missed = [...leftOut.filter((each) => !isWithheld(each)), ...worthReporting(leftOut.filter(isWithheld))];
  const files = missed
    .slice(0, MAX_NAMED)
    .map(({ path, failure }) => ({ path, reason: REASONS[failure.kind] ?? 'unreadable' }));
  return missed.length > 0 ? { count: missed.length, files } : undefined;
}

function nothingLeft([first]: Listing['failures']): SourceError {
  const cause = 'There is no event file to save.';
  return new SourceError(
    first
      ? { ...first.failure, cause: `${cause} ${first.path}: ${first.failure.cause}` }
      : { kind: 'no-event-files', cause, cure: 'Tick a run whose files are still there.' },
  );
}

function tooLarge(estimateBytes?: number): SourceError {
  const about = estimateBytes === undefined ? '' : `about ${formatBytes(estimateBytes)}, which is `;
  const cause = `The file would be ${about}past the limit on a one-file snapshot, ${formatBytes(LIMITS.snapshotBytes)}.`;
  return limitError(cause, 'Choose fewer runs, or publish a folder with "rankboard publish LOGDIR --out DIR".');
}
