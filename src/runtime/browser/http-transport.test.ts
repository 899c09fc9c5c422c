import { gunzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { refusalOf } from '../../protocol/requests';
import { encodeReply, VERSION_HEADER } from '../../protocol/wire';
import { httpTransport } from './http-transport';

const SCOPE = { logdirs: [], filter: {}, ranksFromTags: false };
const NEVER = new AbortController().signal;
const PONG = encodeReply({ epoch: 'e' });
const transport = httpTransport(new URL('http://hub.test/user/ada/'));
const fetch = vi.fn();

beforeEach(() => {
  vi.stubGlobal('fetch', fetch.mockReset());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
});
afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

const fromEngine = (body, status = 200) => new Response(body, { status, headers: { [VERSION_HEADER]: '1' } });
const ping = (signal = NEVER) => transport.ask('ping', { scope: SCOPE, args: null }, signal);

/** Moves the clock a second at a time, until the work ends. Gives its value or its refusal. */
async function outcomeOf(work) {
  let outcome;
  work.catch(refusalOf).then((value) => (outcome = { value }));
  while (!outcome) {
    await vi.advanceTimersByTimeAsync(1000);
    await new Promise(setImmediate);
  }
  return outcome.value;
}

/** A reply of which a byte comes every five seconds, and only so many. */
const trickling =
  (bytes, length) =>
  async (_, { signal }) => {
    const start = (stream) => {
      signal.onabort = () => stream.error(signal.reason);
      for (let at = 0; at < length; at++) setTimeout(() => stream.enqueue(bytes.slice(at, at + 1)), 5000 * at);
      if (length === bytes.length) setTimeout(() => stream.close(), 5000 * length);
    };
    return fromEngine(new ReadableStream({ start }));
  };

it('asks below the page’s folder, packs a large request, and sends an infinite range as a finite one', async () => {
  fetch.mockResolvedValue(fromEngine(encodeReply([])));
  const runs = Array.from({ length: 1000 }, (_, rank) => `0:gpu_${rank}`);
  await transport.ask('runSummaries', { scope: SCOPE, args: { runs, columns: [], steps: [-Infinity, 5] } }, NEVER);
  const [url, { body, headers }] = fetch.mock.lastCall;
  expect([url.href, headers['Content-Encoding']]).toEqual(['http://hub.test/user/ada/engine/runSummaries', 'gzip']);
  expect(JSON.parse(gunzipSync(body)).args).toEqual({ runs, columns: [], steps: [-Number.MAX_VALUE, 5] });
});

it.each([
  ['a connection that is refused', () => Promise.reject(new TypeError('Failed to fetch')), /^$/],
  ['a proxy’s error', async () => new Response('<h1>Bad Gateway</h1>', { status: 502 }), /^$/],
  ['a page to sign in on', async () => new Response('<form>'), /^Something else answered/],
  ['a call for a token', async () => new Response('', { status: 401 }), /token/],
  ['a reply that is cut short', async () => fromEngine(PONG.slice(0, -1)), /cut short/],
  [
    'a server that never answers',
    (_, { signal }) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason))),
    /^$/,
  ],
  ['a reply that stops halfway', trickling(PONG, 3), /^$/],
])('takes %s for an outage', async (_, answer, words) => {
  fetch.mockImplementation(answer);
  expect(await outcomeOf(ping())).toEqual({ kind: 'unreachable', message: expect.stringMatching(words) });
});

it('waits for a reply that is slow, for as long as it keeps coming', async () => {
  fetch.mockImplementation(trickling(PONG, PONG.length));
  expect(await outcomeOf(ping())).toEqual({ epoch: 'e' });
});

it('asks a busy server again, but not for ever', async () => {
  const busy = { kind: 'busy', message: 'Too many.' };
  fetch.mockImplementation(async () => fromEngine(JSON.stringify(busy), 429));
  expect(await outcomeOf(ping())).toEqual(busy);
  fetch.mockResolvedValueOnce(fromEngine(JSON.stringify(busy), 429)).mockResolvedValueOnce(fromEngine(PONG));
  expect(await outcomeOf(ping())).toEqual({ epoch: 'e' });
});

it('does not take its caller’s abort for an outage', async () => {
  fetch.mockImplementation(async (_, { signal }) => signal.throwIfAborted());
  await expect(ping(AbortSignal.abort(new Error('outdone')))).rejects.toThrow('outdone');
});

it('does not pass on a download after which the server is gone, since a proxy may have ended it early', async () => {
  fetch.mockResolvedValueOnce(fromEngine('run,tag\n')).mockResolvedValueOnce(new Response('', { status: 502 }));
  const args = { format: 'csv', shape: 'long', latestOnly: false };
  expect(await outcomeOf(transport.download('table', { scope: SCOPE, args }, NEVER))).toMatchObject({
    kind: 'unreachable',
  });
});
