/**
 * A snapshot is the one-file page with JSON blocks in place of its marker. Version 1 has, in order: a header with the
 * view and every path; pieces, each up to 4 MiB of one file, gzipped by itself and in base64; and an end block.
 */
import * as v from 'valibot';
import { bytesOf, copyOf, formatBytes, parseJson } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { Budget } from '../archives/budget';
import { baseName, isEventFile } from '../event-files';
import { failureOf, type FileEntry, limitError, type OpenBytes, SourceError } from '../source';
import type { DroppedFile } from './dropped';

/** Finds the blocks whose text contents `readSnapshot` takes. */
export const SNAPSHOT_SELECTOR = 'script[data-rankboard-snapshot]';
const MARKER = '<!--rankboard-snapshot-->';
const VERSION = 1;
const PIECE_BYTES = 2 ** 22;

const Versioned = v.object({ version: v.number() });
const Header = v.object({
  version: v.literal(VERSION),
  view: v.string(),
  logdirs: v.array(v.object({ name: v.string(), paths: v.array(v.string()) })),
});
const Piece = v.object({ logdir: v.number(), file: v.number(), gzip: v.string() });
const End = v.object({ pieces: v.number() });

export interface Snapshot {
  logdirs: { name: string; files: DroppedFile[] }[];
  /** The end of a link: `?` and any run and tag filters, then `#` and the view state. Either may be absent. */
  view: string;
  /** False if the file was cut short or damaged, so that some data is missing. */
  isWhole: boolean;
}

/** The bytes of the HTML file. Each chunk is the caller's to keep. */
export async function* writeSnapshot(
  template: string,
  logdirs: { name: string; files: FileEntry[] }[],
  view: string,
  openBytes: OpenBytes,
  signal: AbortSignal,
): AsyncIterable<Uint8Array<ArrayBuffer>> {
  // The page's own code, which comes earlier, may hold the marker's text too.
  const at = template.lastIndexOf(MARKER);
  if (at < 0) throw new Error('The snapshot template has no marker');
  let written = 0;
  const counted = (text: string): Uint8Array<ArrayBuffer> => {
    const bytes = bytesOf(text);
    written += bytes.length;
    if (written <= LIMITS.snapshotBytes) return bytes;
    const cause = `The file would be past the limit on a one-file snapshot, ${formatBytes(LIMITS.snapshotBytes)}.`;
    throw limitError(cause, 'Choose fewer runs, or publish a folder with "rankboard publish LOGDIR --out DIR".');
  };

  const named = logdirs.map(({ name, files }) => ({ name, paths: files.map(({ path }) => asEventFile(path)) }));
  yield counted(template.slice(0, at) + block({ version: VERSION, view, logdirs: named }));
  let pieces = 0;
  for (const [logdir, { files }] of logdirs.entries()) {
    for (const [file, entry] of files.entries()) {
      for await (const piece of piecesOf(entry, openBytes, signal)) {
        const gzip = await new Response(piece.stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer();
        yield counted(block({ logdir, file, gzip: toBase64(new Uint8Array(gzip)) }));
        pieces++;
      }
    }
  }
  yield counted(block({ pieces }) + template.slice(at + MARKER.length));
}

/** Undefined if there are no blocks. Throws a `SourceError` if nothing can be read. */
export async function readSnapshot(blocks: Iterable<string>): Promise<Snapshot | undefined> {
  let header: v.InferOutput<typeof Header> | undefined;
  let parts: Blob[][][] = [];
  let pieces = 0;
  let isWhole = false;
  const budget = new Budget('The snapshot');
  for (const text of blocks) {
    const json = parseJson(text);
    if (!header) {
      header = headerOf(json);
      parts = header.logdirs.map(({ paths }) => paths.map(() => []));
    } else if (v.is(Piece, json)) {
      budget.read(json.gzip.length);
      const piece = await unpackPiece(json.gzip);
      budget.made(piece?.size ?? PIECE_BYTES);
      const ofFile = parts[json.logdir]?.[json.file];
      if (!piece || !ofFile) continue;
      ofFile.push(piece);
      pieces++;
    } else if (v.is(End, json)) {
      isWhole = json.pieces === pieces;
    }
  }
  const logdirs = header?.logdirs.map(({ name, paths }, logdir) => ({
    name,
    files: paths.map((path, file) => ({
      path,
      file: new File(parts[logdir][file], baseName(path), { lastModified: 0 }),
    })),
  }));
  return header && logdirs && { logdirs, view: header.view, isWhole };
}

function headerOf(json: unknown): v.InferOutput<typeof Header> {
  if (v.is(Header, json)) return json;
  const isNewer = v.is(Versioned, json) && json.version > VERSION;
  const cause = isNewer ? 'This snapshot was written by a newer Rankboard.' : 'This snapshot is damaged.';
  throw new SourceError({ kind: 'unreadable', cause, cure: 'Ask for the file again, as it was saved.' });
}

/** A file that was picked by its content gets a name by which it will be known again. */
function asEventFile(path: string): string {
  return isEventFile(path) ? path : `${path.slice(0, -baseName(path).length)}tfevents.${baseName(path)}`;
}

/** With `<` escaped, no text from a log can end the block or start a comment. */
function block(value: object): string {
  const json = JSON.stringify(value).replaceAll('<', '\\u003c');
  return `<script type="application/json" data-rankboard-snapshot>${json}</script>\n`;
}

async function* piecesOf(
  { path, location }: FileEntry,
  openBytes: OpenBytes,
  signal: AbortSignal,
): AsyncGenerator<Blob> {
  // A gzipped file keeps its name, so it goes in as it is, with any damage that it has.
  const stored = location.kind === 'gzip' ? location.packed : location;
  let held: Uint8Array<ArrayBuffer>[] = [];
  let room = PIECE_BYTES;
  try {
    for await (let chunk of (await openBytes(stored, { start: 0 }, signal)).chunks) {
      while (chunk.length >= room) {
        yield new Blob([...held, copyOf(chunk.subarray(0, room))]);
        [chunk, held, room] = [chunk.subarray(room), [], PIECE_BYTES];
      }
      held.push(copyOf(chunk));
      room -= chunk.length;
    }
  } catch (error) {
    signal.throwIfAborted();
    const failure = failureOf(error);
    throw new SourceError({ ...failure, cause: `${path}: ${failure.cause}` });
  }
  if (room < PIECE_BYTES) yield new Blob(held);
}

/** Undefined if the piece is damaged, or larger than any that is written. */
async function unpackPiece(base64: string): Promise<Blob | undefined> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    length += chunk.length;
    if (length > PIECE_BYTES) throw new RangeError('The piece is too large');
    chunks.push(chunk);
  };
  try {
    const packed = new Blob([fromBase64(base64)]).stream();
    await packed.pipeThrough(new DecompressionStream('gzip')).pipeTo(new WritableStream({ write }));
    return new Blob(chunks);
  } catch {
    return undefined;
  }
}

function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192));
  }
  return btoa(binary);
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
