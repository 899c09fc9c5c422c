import type { ParserPool } from '../engine/ingest/parser-pool';
import { droppedSource } from '../sources/local/dropped';
import type { FileEntry, OpenBytes, Source } from '../sources/source';
import type { LogdirInput } from './types';

/** What differs between Node and a browser. */
export interface Platform {
  sourceAt(address: string): Source;
  openBytes: OpenBytes;
  pool(): ParserPool;
}

export function sourceOf(platform: Platform, input: LogdirInput): Source {
  if (typeof input === 'string' || input instanceof URL) return platform.sourceAt(String(input));
  const files = Symbol.iterator in Object(input) ? [...input] : undefined;
  if (!files?.every((file) => file instanceof Blob)) {
    throw new TypeError('A logdir must be a path, a URL or a list of File objects.');
  }
  // The files of a picked folder all begin with its name.
  const paths = files.map((file) => file.webkitRelativePath || file.name);
  const folder = paths[0]?.slice(0, paths[0].indexOf('/') + 1) ?? '';
  const root = paths.every((path) => path.startsWith(folder)) ? folder : '';
  return droppedSource({
    name: root.slice(0, -1) || 'logs',
    areLoose: paths.every((path) => !path.includes('/')),
    list: async () => files.map((file, index) => ({ path: paths[index].slice(root.length), file })),
  });
}

/** Opens the file only once its bytes are asked for. */
export async function* chunksOf(
  { openBytes }: Platform,
  { location }: Pick<FileEntry, 'location'>,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  yield* (await openBytes(location, { start: 0 }, signal)).chunks;
}
