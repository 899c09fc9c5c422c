/**
 * A snapshot is the one-file page with JSON blocks in place of its marker. Version 1 has, in order: a header with the
 * view and every path; pieces, each up to 4 MiB of one file, gzipped by itself and in base64; and an end block, which
 * may name files that were left out.
 */
import * as v from 'valibot';
import { parseJson } from '../../format/bytes';
import { Budget } from '../archives/budget';
import { baseName } from '../event-files';
import { settingsFilesSchema } from '../settings-schema';
import { type Gaps, type SettingsFile, SourceError } from '../source';
import type { DroppedFile } from './dropped';

/** Finds the blocks whose text contents `readSnapshot` takes. */
export const SNAPSHOT_SELECTOR = 'script[data-rankboard-snapshot]';
export const MARKER = '<!--rankboard-snapshot-->';
export const VERSION = 1;
export const PIECE_BYTES = 2 ** 22;
const BLOCK_START = '<script type="application/json" data-rankboard-snapshot>';
/** The end block and the rest of the page lie within this much of the file's end. */
const TAIL_BYTES = 2 ** 17;

const names = v.array(v.string());
const Versioned = v.object({ version: v.number() });
const Header = v.object({
  version: v.literal(VERSION),
  view: v.string(),
  logdirs: v.array(
    v.object({
      name: v.string(),
      paths: names,
      areLoose: v.optional(v.boolean()),
      leftOut: v.optional(names),
      cutShort: v.optional(names),
      settings: settingsFilesSchema,
    }),
  ),
});
const Piece = v.object({ logdir: v.number(), file: v.number(), gzip: v.string() });
const LeftOutSchema = v.object({
  count: v.number(),
  /** The first few. A failure's own words may hold a path on the writer's disk, so only its sort is kept. */
  files: v.array(
    v.object({ path: v.string(), reason: v.picklist(['gone', 'changed', 'unreadable', 'not-a-log', 'too-large']) }),
  ),
});
const End = v.object({ pieces: v.number(), leftOut: v.optional(LeftOutSchema) });

export type LeftOut = v.InferOutput<typeof LeftOutSchema>;

export interface Snapshot {
  logdirs: (Gaps & { name: string; files: DroppedFile[]; areLoose?: boolean; settings?: SettingsFile[] })[];
  /** The end of a link: `?` and any run and tag filters, then `#` and the view state. Either may be absent. */
  view: string;
  /** False if the file was cut short or damaged, so that some data is missing. */
  isWhole: boolean;
  leftOut?: LeftOut;
}

/** Undefined if there are no blocks. Throws a `SourceError` if nothing can be read. */
export async function readSnapshot(blocks: Iterable<string>): Promise<Snapshot | undefined> {
  let header: v.InferOutput<typeof Header> | undefined;
  let parts: Blob[][][] = [];
  let pieces = 0;
  let isWhole = false;
  let leftOut: LeftOut | undefined;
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
      [isWhole, leftOut] = [json.pieces === pieces, json.leftOut];
    }
  }
  const logdirs = header?.logdirs.map(({ paths, ...rest }, logdir) => ({
    ...rest,
    files: paths.map((path, file) => ({
      path,
      file: new File(parts[logdir][file], baseName(path), { lastModified: 0 }),
    })),
  }));
  return header && logdirs && { logdirs, view: header.view, isWhole, leftOut };
}

/** What a snapshot's file says that it leaves out, read from its end alone. */
export async function leftOutOf(file: Blob): Promise<LeftOut | undefined> {
  const tail = await file.slice(Math.max(0, file.size - TAIL_BYTES)).text();
  const json = parseJson(tail.split(BLOCK_START).slice(1).at(-1)?.split('<')[0] ?? '');
  return v.is(End, json) ? json.leftOut : undefined;
}

function headerOf(json: unknown): v.InferOutput<typeof Header> {
  if (v.is(Header, json)) return json;
  const isNewer = v.is(Versioned, json) && json.version > VERSION;
  const cause = isNewer ? 'This snapshot was written by a newer Rankboard.' : 'This snapshot is damaged.';
  throw new SourceError({ kind: 'unreadable', cause, cure: 'Ask for the file again, as it was saved.' });
}

/** With `<` escaped, no text from a log can end the block or start a comment. */
export function block(value: object): string {
  const json = JSON.stringify(value).replaceAll('<', '\\u003c');
  return `${BLOCK_START}${json}</script>\n`;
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

export function toBase64(bytes: Uint8Array): string {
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
