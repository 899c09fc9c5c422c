import { SourceError, type Location } from '../source';
import { explainNoReply, explainSilence } from './no-reply';
import { backoffMs, PATIENCE, pause } from './patience';
import { isRateLimit, retryAtMs } from './rate-limit';
import { explainRefusal } from './refusal';

export type Target = Omit<Extract<Location, { kind: 'url' }>, 'kind'>;

export interface Reply {
  response: Response;
  /** The body's next piece, or undefined at its end. Throws if the connection breaks or falls silent. */
  read(): Promise<Uint8Array | undefined>;
  close(): void;
}

/** A status that retrying did not or cannot change. */
export class RefusalError extends SourceError {
  constructor(
    target: Target,
    readonly response: Response,
    readonly body: string,
  ) {
    super(explainRefusal(target, response, body));
  }
}

class SilenceError extends Error {}

const TRANSIENT = [408, 429, 500, 502, 503, 504];
const ERROR_BODY_BYTES = 16_384;

/** A GET that retries what is transient. It gives a 2xx or a 416, and throws a `SourceError` for the rest. */
export async function request(target: Target, signal: AbortSignal): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    let reply: Reply;
    try {
      reply = await send(target, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof SilenceError) {
        if (attempt > 1) throw new SourceError(explainSilence(target));
      } else if (attempt >= PATIENCE.attemptsWithoutReply) {
        throw new SourceError(await explainNoReply(target, error, signal));
      }
      await pause(backoffMs(attempt - 1), signal);
      continue;
    }
    const { response } = reply;
    if (response.ok || response.status === 416) return reply;
    const body = await readText(reply, ERROR_BODY_BYTES).catch(() => '');
    const waitMs = Math.max(backoffMs(attempt - 1), (retryAtMs(target, response, body) ?? 0) - Date.now());
    // A signed URL that a redirect led to may have expired, and asking again gives a fresh one.
    const mayHaveExpired = response.status === 403 && response.redirected && attempt === 1;
    const isTransient = TRANSIENT.includes(response.status) || isRateLimit(target, response, body) || mayHaveExpired;
    signal.throwIfAborted();
    if (!isTransient || attempt >= PATIENCE.attempts || waitMs > PATIENCE.longestPauseMs) {
      throw new RefusalError(target, response, body);
    }
    await pause(waitMs, signal);
  }
}

/** Stops reading once past `mostBytes`, and closes the reply. A byte-order mark is dropped. */
export async function readText(reply: Reply, mostBytes: number): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  try {
    while (text.length <= mostBytes) {
      const piece = await reply.read();
      if (!piece) break;
      text += decoder.decode(piece, { stream: true });
    }
    return text + decoder.decode();
  } finally {
    reply.close();
  }
}

async function send({ url, headers }: Target, signal: AbortSignal): Promise<Reply> {
  signal.throwIfAborted();
  const connection = new AbortController();
  const close = (): void => {
    signal.removeEventListener('abort', close);
    connection.abort();
  };
  signal.addEventListener('abort', close);

  async function unlessSilent<T>(step: Promise<T>): Promise<T> {
    let isSilent = false;
    const timer = setTimeout(() => {
      isSilent = true;
      close();
    }, PATIENCE.silenceMs);
    try {
      return await step;
    } catch (error) {
      close();
      throw isSilent ? new SilenceError() : error;
    } finally {
      clearTimeout(timer);
    }
  }

  const response = await unlessSilent(fetch(url, { headers, cache: 'no-store', signal: connection.signal }));
  const reader = response.body?.getReader();
  return { response, close, read: async () => reader && (await unlessSilent(reader.read())).value };
}
