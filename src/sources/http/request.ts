import { type Failure, SourceError } from '../source';
import type { Network, Reply } from './network';
import { explainNoReply, explainSilence } from './no-reply';
import { backoffMs, PATIENCE, pause } from './patience';
import { isRateLimit, retryAtMs } from './rate-limit';
import { explainRefusal } from './refusal';
import { otherRegionIn } from './s3-refusal';
import { signatureOf } from './s3-signature';
import { hasCredentials, type Target } from './target';

// One request to a host, with retries. A library such as ky would not do: a download may take hours, so only silence
// times out, and the hosts' rate limits and expiring redirects each need a rule of their own.

/** A status that retrying did not or cannot change. */
export class RefusalError extends SourceError {
  // Private fields, since a program may print the error, and these hold the credentials or echo them.
  readonly #target: Target;
  readonly #body: string;

  constructor(
    target: Target,
    readonly response: Response,
    body: string,
    words?: Partial<Failure>,
  ) {
    super({ ...explainRefusal(target, response, body), ...words });
    [this.#target, this.#body] = [target, body];
  }

  get body(): string {
    return this.#body;
  }

  /** The bucket's region, if the request took it to be in another. */
  get otherRegion(): string | undefined {
    return otherRegionIn(this.#target, this.response, this.#body);
  }

  /** Whether it was asked with no credentials, of a service with which this machine may have an account. */
  get wasAnonymous(): boolean {
    return Boolean(this.#target.realm?.provider) && !hasCredentials(this.#target);
  }

  reworded(words: Partial<Failure>): RefusalError {
    return new RefusalError(this.#target, this.response, this.#body, words);
  }
}

class SilenceError extends Error {}

const TRANSIENT = [408, 429, 500, 502, 503, 504];
const ERROR_BODY_BYTES = 16_384;
/** No reply is due until an upload is over, and this is the slowest that is waited for. */
const UPLOAD_BYTES_PER_MS = 50;

/** Retries what is transient. It gives a 2xx or a 416, and throws a `SourceError` for the rest. */
export function request(network: Network, target: Target, signal: AbortSignal): Promise<Reply> {
  return network.withCredentials(target, (signedIn) => persist(network, signedIn, signal));
}

async function persist(network: Network, target: Target, signal: AbortSignal): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    let reply: Reply;
    try {
      reply = await send(network, target, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof SourceError) throw error;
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

async function send(network: Network, target: Target, signal: AbortSignal): Promise<Reply> {
  const { url, keys, upload } = target;
  const headers = keys ? { ...target.headers, ...(await signatureOf(target, keys)) } : target.headers;
  signal.throwIfAborted();
  const connection = new AbortController();
  const close = (): void => {
    signal.removeEventListener('abort', close);
    connection.abort();
  };
  signal.addEventListener('abort', close);

  async function unlessSilent<T>(step: Promise<T>): Promise<T> {
    let isSilent = false;
    const timer = setTimeout(
      () => {
        isSilent = true;
        close();
      },
      PATIENCE.silenceMs + (upload?.body.length ?? 0) / UPLOAD_BYTES_PER_MS,
    );
    try {
      return await step;
    } catch (error) {
      close();
      throw isSilent ? new SilenceError() : error;
    } finally {
      clearTimeout(timer);
    }
  }

  // A redirect drops `Authorization`, but would carry a session token to any host.
  // It may also turn an upload into a GET, whose success would mean nothing.
  const redirect = keys?.sessionToken || upload ? 'manual' : 'follow';
  const init: RequestInit = { ...upload, headers, redirect, cache: 'no-store', signal: connection.signal };
  const response = await unlessSilent(network.fetch(url, init));
  const reader = response.body?.getReader();
  return { response, close, read: async () => reader && (await unlessSilent(reader.read())).value };
}
