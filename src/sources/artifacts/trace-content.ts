import { copyOf, joinBytes, textOf } from '../../format/bytes';
import { baseName } from '../event-files';
import { openGzipped } from '../open-bytes';
import { type Failure, failureOf, type FileEntry, type GzipLocation, type OpenBytes } from '../source';

const HEAD_BYTES = 2 ** 15;
const TRACE_KEY = /"(traceEvents|deviceProperties|distributedInfo)"\s*:|"ph"\s*:\s*"[A-Za-z]"/;

/** Where a trace's text is, be the file gzipped or not. */
export function textOfTrace({ path, location }: Pick<FileEntry, 'path' | 'location'>): GzipLocation {
  return { kind: 'gzip', packed: location, name: baseName(path) };
}

/** Why the file may not be passed on, or undefined for a trace. Throws if it cannot be read. */
export async function whyNotATrace(
  open: OpenBytes,
  file: Pick<FileEntry, 'path' | 'location'>,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const parts: Uint8Array[] = [];
  try {
    const { chunks } = await openGzipped(open, textOfTrace(file), { start: 0, end: HEAD_BYTES }, signal);
    for await (const chunk of chunks) parts.push(copyOf(chunk));
  } catch (error) {
    if (failureOf(error).kind !== 'bad-archive') throw error;
  }
  const head = textOf(joinBytes(parts));
  if (/^\s*[{[]/.test(head) && TRACE_KEY.test(head)) return undefined;
  const cure = 'If it should be one, copy it again from where it was written.';
  return { kind: 'not-a-log', cause: 'Its content is not that of a profiler’s trace, so it is not passed on.', cure };
}
