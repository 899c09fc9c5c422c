import { copyOf, textOf } from '../format/bytes';
import { decodeValue, ownPluginOf, tagOf } from '../format/decode/decode-value';
import { FirstPlugins } from '../format/decode/first-plugins';
import { hasScheme, shownUrl } from '../sources/address';
import { isArchive } from '../sources/event-files';
import { chunksOf, type Platform, sourceOf } from './platform';
import { report, unreadableFile } from './problems';
import { type Collect, scanFile } from './scan-file';
import type { FileInput, RawEvent, ReadOptions } from './types';
import { publicValues } from './values';

export async function* readEventsOn(
  platform: Platform,
  input: FileInput,
  options: ReadOptions = {},
): AsyncGenerator<RawEvent, void> {
  const opened = await open(platform, input, options);
  if (!opened) return;
  const firstPlugins = new FirstPlugins();
  const collect: Collect<RawEvent> = (events, { wallTime, step, fileVersion, summary }, payload, offset) => {
    const values = (summary?.value ?? []).flatMap((value) => {
      const tag = tagOf(value);
      const ownPlugin = ownPluginOf(value);
      firstPlugins.note(tag, ownPlugin);
      const plugin = ownPlugin || firstPlugins.of(tag);
      return plugin ? publicValues(tag, decodeValue(value, plugin)) : [];
    });
    const event: RawEvent = { offset, wallTime, step, values, bytes: copyOf(payload) };
    if (fileVersion) event.fileVersion = textOf(fileVersion);
    events.push(event);
  };
  for await (const events of scanFile(opened.file, opened.chunks, collect, options)) {
    for (const event of events) yield event;
  }
}

async function open(
  platform: Platform,
  input: FileInput,
  options: ReadOptions,
): Promise<{ file: string; chunks: AsyncIterable<Uint8Array> } | undefined> {
  const { signal = new AbortController().signal } = options;
  const isAddress = typeof input === 'string' || input instanceof URL;
  if (isAddress || (input instanceof File && isArchive(input.name))) {
    const { files, failures } = await sourceOf(platform, isAddress ? input : [input]).list(signal);
    // A URL may hold a password or a signature, which no message should.
    const file = !isAddress ? input.name : hasScheme(String(input)) ? shownUrl(String(input)) : String(input);
    if (files.length > 1) throw new Error(`${file} holds ${files.length} event files. Name one, or use readSummaries.`);
    if (files.length + failures.length === 0) throw new Error(`${file} is not an event file.`);
    for (const { failure } of failures) report(unreadableFile(file, 0, failure), options);
    return files[0] && { file, chunks: chunksOf(platform, files[0], signal) };
  }
  if (input instanceof Blob) {
    const chunks = chunksOf(platform, { location: { kind: 'blob', blob: input } }, signal);
    return { file: input instanceof File ? input.name : '<blob>', chunks };
  }
  if (input instanceof Uint8Array) return { file: '<bytes>', chunks: once(input) };
  if (input instanceof ReadableStream) return { file: '<stream>', chunks: readStream(input) };
  if (!(Symbol.asyncIterator in Object(input))) {
    throw new TypeError('An event file must be a path, a URL, a Blob, a Uint8Array or a stream of bytes.');
  }
  return { file: 'path' in input && typeof input.path === 'string' ? input.path : '<stream>', chunks: input };
}

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}

/** Safari 17 cannot iterate a stream. */
async function* readStream(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
