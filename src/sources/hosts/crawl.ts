import pLimit from 'p-limit';
import * as v from 'valibot';
import { joinBytes, parseJson } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { diagnoseHead } from '../../format/records/diagnose-head';
import { SNIFF_BYTES } from '../event-files';
import type { Network, Reply } from '../http/network';
import { explainBreak } from '../http/no-reply';
import { backoffMs, PATIENCE, pause } from '../http/patience';
import { request } from '../http/request';
import { hostName, signInFacts, type Target } from '../http/target';
import { limitError, SourceError } from '../source';

const MOST_PAGE_BYTES = 2 ** 26;

export interface Page {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  /** Only the start of a body that is not text. */
  bytes: Uint8Array;
  text: string;
}

/** One listing of a logdir: it makes the requests, and holds them to the limits. */
export class Crawl {
  private requests = 0;
  private readonly limit = pLimit(LIMITS.parallelListingRequests);

  constructor(
    private readonly network: Network,
    readonly signal: AbortSignal,
  ) {}

  get(target: Target): Promise<Page> {
    return this.fetchPage(target, false);
  }

  /** A file's first bytes. */
  peek(target: Target): Promise<Page> {
    return this.fetchPage({ ...target, headers: { ...target.headers, Range: `bytes=0-${SNIFF_BYTES - 1}` } }, true);
  }

  /** Asks again while `parse` gives undefined, since a 200 can carry a broken body. */
  async getParsed<T>(target: Target, parse: (page: Page) => T | undefined): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const page = await this.get(target);
      const parsed = parse(page);
      if (parsed !== undefined) return parsed;
      if (isWebPage(page)) throw signInError(target);
      if (attempt >= PATIENCE.attemptsWithoutReply) {
        const cause = `${hostName(target)} sent a listing that could not be understood.`;
        throw new SourceError({ kind: 'host-error', cause, cure: 'Check the address, then try again.' });
      }
      await pause(backoffMs(attempt - 1), this.signal);
    }
  }

  getJson<T>(target: Target, schema: v.GenericSchema<T>): Promise<{ json: T; page: Page }> {
    return this.getParsed(target, (page) => {
      const json = parseJson(page.text);
      return v.is(schema, json) ? { json, page } : undefined;
    });
  }

  /** Calls `readPage` with each marker that it returns, until it returns none. */
  async everyPage(readPage: (marker: string | undefined) => Promise<string | undefined>): Promise<void> {
    const seen = new Set<string>();
    for (let marker = await readPage(undefined); marker; marker = await readPage(marker)) {
      if (seen.has(marker)) {
        const cause = "The host's listing loops: it gave the same page twice.";
        throw new SourceError({ kind: 'host-error', cause, cure: 'Try again later, or open one of its folders.' });
      }
      seen.add(marker);
    }
  }

  /** A file's headers, if the host gives them at the first asking. */
  head({ url, headers }: Target): Promise<Headers | undefined> {
    return this.limit(async () => {
      const signal = AbortSignal.any([this.signal, AbortSignal.timeout(PATIENCE.silenceMs)]);
      const response = await this.network
        .fetch(url, { method: 'HEAD', headers, cache: 'no-store', signal })
        .catch(() => undefined);
      this.signal.throwIfAborted();
      return response?.ok ? response.headers : undefined;
    });
  }

  private async fetchPage(target: Target, isPeek: boolean): Promise<Page> {
    if (++this.requests > LIMITS.listingRequests) {
      const cause = `Listing the logdir is past the limit of ${LIMITS.listingRequests.toLocaleString('en-US')} requests.`;
      throw limitError(cause, 'Open one of its folders, or write a manifest with "rankboard manifest".');
    }
    return this.limit(async () => {
      for (let attempt = 1; attempt <= PATIENCE.attempts; attempt++) {
        const reply = await request(this.network, target, this.signal);
        const bytes = await readBody(reply, isPeek).finally(reply.close);
        const { url, status, headers } = reply.response;
        if (bytes) return { url: url || target.url, status, headers, bytes, text: new TextDecoder().decode(bytes) };
        await pause(backoffMs(attempt - 1), this.signal);
      }
      throw new SourceError(explainBreak(target));
    });
  }
}

/** Undefined if the body breaks off. */
async function readBody(reply: Reply, isPeek: boolean): Promise<Uint8Array | undefined> {
  const pieces: Uint8Array[] = [];
  let length = 0;
  while (reply.response.status !== 416 && !(length >= SNIFF_BYTES && (isPeek || isBinary(pieces[0])))) {
    const piece = await reply.read().catch(() => null);
    if (piece === null) return undefined;
    if (piece === undefined) break;
    pieces.push(piece);
    length += piece.length;
    if (length > MOST_PAGE_BYTES) {
      throw limitError(
        'A page of the listing is past the limit of 64 MiB.',
        'Check the address, or open a smaller folder.',
      );
    }
  }
  return joinBytes(pieces);
}

/** Records and archives all have a zero among their first bytes, and text never has. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, SNIFF_BYTES).includes(0);
}

export function isWebPage({ bytes, text }: Page): boolean {
  return diagnoseHead(bytes) === 'html-page' && !/^\s*<\?xml/.test(text);
}

export function signInError(target: Target): SourceError {
  return new SourceError({
    kind: 'sign-in-page',
    cause: `${hostName(target)} sent a web page in place of the data, most likely to sign in.`,
    cure: 'Use an address that needs no sign-in, give a token if the host takes one, or download the logs.',
    ...signInFacts(target),
    ...(target.advice?.takesLogin && { login: 'possible' }),
  });
}
