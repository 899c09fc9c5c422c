import { joinBytes } from '../../format/bytes';
import { SourceError, type ByteRange, type ByteStream } from '../source';
import type { Network, Reply } from './network';
import { explainBreak } from './no-reply';
import { backoffMs, PATIENCE, pause } from './patience';
import { request } from './request';
import { hostName, type Target } from './target';

// Reads a range of a hosted file as one stream. Where the connection breaks or the host caps a reply, it asks for the
// rest.

/** A resumed read asks again for this many bytes, to notice a file that was replaced meanwhile. */
const OVERLAP_BYTES = 64;

interface Part {
  reply: Reply;
  /** Where in the file the body starts. */
  start: number;
  size: number | undefined;
}

export async function openUrl(
  network: Network,
  target: Target,
  range: ByteRange,
  signal: AbortSignal,
): Promise<ByteStream> {
  if (range.start >= (range.end ?? Infinity)) return { chunks: noChunks(), isSeekable: true };
  const first = await requestPart(network, target, range, signal);
  return {
    chunks: readParts(network, target, first, range, signal),
    isSeekable: first.reply.response.status !== 200,
    size: first.size,
  };
}

async function* noChunks(): AsyncGenerator<Uint8Array> {}

/** `Range` is sent even from byte 0: it also keeps the host from compressing the reply. */
async function requestPart(
  network: Network,
  target: Target,
  { start, end }: ByteRange,
  signal: AbortSignal,
): Promise<Part> {
  const Range = `bytes=${start}-${end === undefined ? '' : end - 1}`;
  const reply = await request(network, { ...target, headers: { ...target.headers, Range } }, signal);
  const { status, headers, type } = reply.response;
  const [, from, total] = /^bytes (?:(\d+)-\d+|\*)\/(\d+)?/.exec(headers.get('content-range') ?? '') ?? [];
  const stated = total === undefined ? undefined : Number(total);
  if (status === 416) {
    reply.close();
    return { reply: { ...reply, read: async () => undefined }, start, size: start === 0 ? 0 : stated };
  }
  if (status !== 206) {
    // Across origins `Content-Encoding` is hidden, so the length may be that of a packed body.
    const length = type === 'cors' || headers.has('content-encoding') ? null : headers.get('content-length');
    return { reply, start: 0, size: length === null ? undefined : Number(length) };
  }
  if (Number(from) > start) {
    reply.close();
    const cause = `${hostName(target)} sent other bytes than those asked for.`;
    throw new SourceError({ kind: 'host-error', cause, cure: 'Check any proxy in front of it.' });
  }
  return { reply, start: from === undefined ? start : Number(from), size: stated };
}

async function* readParts(
  network: Network,
  target: Target,
  first: Part,
  range: ByteRange,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const end = range.end ?? Infinity;
  let next = range.start;
  let tail: Uint8Array = new Uint8Array();
  let failures = 0;
  for (let part = first; ; part = await requestPart(network, target, { ...range, start: next - tail.length }, signal)) {
    const before = next;
    let at = part.start;
    let isBroken = false;
    try {
      while (next < end) {
        const piece = await part.reply.read().catch(() => void (isBroken = true));
        signal.throwIfAborted();
        if (!piece) break;
        if (at < next && !agrees(piece, at, tail, next - tail.length)) throw replacedError();
        const fresh = piece.subarray(Math.max(0, next - at), Math.min(piece.length, end - at));
        at += piece.length;
        if (fresh.length === 0) continue;
        next += fresh.length;
        tail = joinBytes([tail, fresh.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES);
        yield fresh;
      }
    } finally {
      part.reply.close();
    }
    if (!isBroken && at < next && tail.length > 0) throw replacedError();
    // Some hosts cap the length of a reply, and say so only through the file's size.
    if (!isBroken && next >= Math.min(end, part.size ?? next)) return;
    failures = next > before ? 0 : failures + 1;
    if (failures >= PATIENCE.attempts) throw new SourceError(explainBreak(target));
    if (failures > 0) await pause(backoffMs(failures - 1), signal);
  }
}

/** Whether two stretches of one file are equal where they overlap. */
function agrees(piece: Uint8Array, pieceStart: number, tail: Uint8Array, tailStart: number): boolean {
  return tail.every((byte, index) => (piece[tailStart + index - pieceStart] ?? byte) === byte);
}

function replacedError(): SourceError {
  return new SourceError({
    kind: 'file-changed',
    cause: 'The file was replaced while it was being read.',
    cure: 'Try again.',
  });
}
