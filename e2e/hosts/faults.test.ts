import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { hostedSource } from '../../src/sources/hosts/hosted';
import { PATIENCE } from '../../src/sources/http/patience';
import { openBytes, readRange } from '../../src/sources/open-bytes';
import { eventBytes, EVENTS, failureFrom, NEVER, readSource } from '../../src/sources/testing/logdirs';
import { keepToLoopback } from './loopback-only';
import { type Answer, type Asked, json, ranged, startStandIn } from './stand-in';

const BYTES = eventBytes(300);
const index = (...links: string[]) => ({
  body: `<title>Index of /</title>${links.map((link) => `<a href="${link}">x</a>`).join('')}`,
});

beforeEach(keepToLoopback);
afterEach(() => void vi.unstubAllGlobals());

async function serve(answer: (asked: Asked, visit: number) => Answer) {
  const host = await startStandIn((asked) => answer(asked, host.log.length));
  onTestFinished(host.stop);
  const read = async (start = 0, end?: number, signal = NEVER) =>
    Buffer.from(await readRange(openBytes, { kind: 'url', url: `${host.url}/f` }, { start, end }, signal));
  return { ...host, read, list: (address = '') => readSource(hostedSource(`${host.url}/${address}`)) };
}

describe('reading a file', () => {
  it('resumes from the bytes held, however often the body breaks', async () => {
    const { read, log } = await serve((asked) => ({ ...ranged(asked, BYTES), breaksAt: 1000 }));
    expect(await read()).toEqual(BYTES);
    expect(log.slice(0, 2).map(({ headers }) => headers.range)).toEqual(['bytes=0-', 'bytes=936-']);
  });

  it('resumes on a host that ignores Range', async () => {
    const { read, url } = await serve((_, visit) => ({ body: BYTES, breaksAt: 2000 * (visit + 1) }));
    expect(await read(100, 9000)).toEqual(BYTES.subarray(100, 9000));
    const stream = await openBytes({ kind: 'url', url }, { start: 5 }, NEVER);
    expect(stream.isSeekable).toBe(false);
  });

  it('goes on where a host caps its replies', async () => {
    const capped = (asked: Asked) =>
      `bytes=${parseInt(asked.headers.range!.slice(6))}-${parseInt(asked.headers.range!.slice(6)) + 999}`;
    const { read } = await serve((asked) => ranged({ ...asked, headers: { range: capped(asked) } }, BYTES));
    expect(await read()).toEqual(BYTES);
  });

  it.each([eventBytes(300, 7), eventBytes(2)])('does not splice two versions of a file', async (other) => {
    const { read } = await serve((asked, visit) =>
      visit ? ranged(asked, other) : { ...ranged(asked, BYTES), breaksAt: 999 },
    );
    expect(await failureFrom(read)).toMatchObject({ kind: 'file-changed' });
  });

  it('gives up on a host that stalls', async () => {
    PATIENCE.silenceMs = 100;
    const { read } = await serve((asked) => ({ ...ranged(asked, BYTES), breaksAt: 10, stalls: true }));
    expect(await failureFrom(read)).toMatchObject({ kind: 'unreachable' });
  });

  it('stops at once when cancelled', async () => {
    const cancel = new AbortController();
    const { read, log } = await serve((asked) => {
      setImmediate(() => cancel.abort(new Error('Cancelled')));
      return { ...ranged(asked, BYTES), breaksAt: 10, stalls: true };
    });
    await expect(read(0, undefined, cancel.signal)).rejects.toThrow('Cancelled');
    expect(log).toHaveLength(1);
  });

  it.each([
    [503, 5, 'host-error'],
    [429, 5, 'rate-limited'],
    [404, 1, 'not-found'],
    [401, 1, 'private'],
  ])('asks after a %i for %i times in all', async (status, times, kind) => {
    const { read, log } = await serve(() => ({ status }));
    expect(await failureFrom(read)).toMatchObject({ kind });
    expect(log).toHaveLength(times);
  });

  it.each([
    ['"api";r=480;t=290', 5],
    ['"api";r=10;t=290, "files";r=0;t=0', 5],
    ['"api";r=10;t=0, "files";r=0;t=290', 1],
  ])('waits after a 429 with %s only for a quota that is spent', async (ratelimit, times) => {
    const { read, log } = await serve(() => ({ status: 429, headers: { ratelimit } }));
    expect(await failureFrom(read)).toMatchObject({ kind: 'rate-limited' });
    expect(log).toHaveLength(times);
  });
});

describe('listing a web server', () => {
  it('follows no link or redirect that leaves the logdir', async () => {
    const other = await serve(() => index(EVENTS));
    const { list, log } = await serve((asked) => {
      if (asked.path === '/logs/')
        return index('../', '/secret/', `${other.url}/logs/a/`, '?C=N', '%2e%2e/', 'a%2Fb/', 'moved/', EVENTS);
      if (asked.path === '/logs/moved/') return { status: 302, headers: { location: '/elsewhere/' } };
      return asked.path === '/elsewhere/' ? index(EVENTS) : ranged(asked, BYTES);
    });
    expect(await list('logs')).toEqual({ [EVENTS]: BYTES });
    expect(other.log).toEqual([]);
    expect(new Set(log.map(({ path }) => path))).toEqual(
      new Set(['/logs/', '/logs/moved/', '/elsewhere/', `/logs/${EVENTS}`]),
    );
  });

  it('spends no request on listing a lone file again', async () => {
    const { url, log } = await serve((asked) => ranged(asked, BYTES));
    const source = hostedSource(`${url}/${EVENTS}`);
    expect((await source.list(NEVER)).files[0].size).toBe(BYTES.length);
    expect((await source.list(NEVER)).files).toMatchObject([{ path: EVENTS, size: undefined }]);
    expect(log).toHaveLength(1);
  });

  it('keeps the other folders when one fails', async () => {
    const { url } = await serve(({ path }) =>
      path === '/' ? index('good/', 'bad/') : path === '/good/' ? index(EVENTS) : { status: 403 },
    );
    const { files, failures } = await hostedSource(url).list(NEVER);
    expect(files.map(({ path }) => path)).toEqual([`good/${EVENTS}`]);
    expect(failures).toMatchObject([{ path: 'bad', failure: { kind: 'private' } }]);
  });

  it('stops at the limit on depth', async () => {
    const { url } = await serve((_, visit) => index(`d${visit}/`));
    expect((await hostedSource(url).list(NEVER)).failures[0].failure.cause).toContain('32 nested folders');
  });

  it('stops at the limit on requests', async () => {
    const { list } = await serve(() => index(...Array.from({ length: 20_001 }, (_, folder) => `d${folder}/`)));
    expect((await failureFrom(list)).cause).toContain('20,000 requests');
  });

  it('names a sign-in page', async () => {
    const form = { body: '<!doctype html><form><input type=password>' };
    const { list } = await serve(({ path }) =>
      path === '/login' ? form : { status: 302, headers: { location: '/login' } },
    );
    for (const address of ['logs', 'logs/rankboard.json', EVENTS]) {
      expect(await failureFrom(() => list(address))).toMatchObject({ kind: 'sign-in-page' });
    }
  });

  it('asks for a manifest where every path gives the same page', async () => {
    const { list } = await serve(() => ({ body: '<!doctype html><div id=app>' }));
    expect(await failureFrom(() => list('logs'))).toMatchObject({ kind: 'no-listing' });
  });

  it('sends a password in the address as a header, and keeps it out of messages', async () => {
    const { url, log } = await serve(() => ({ status: 404 }));
    const failure = await failureFrom(() => readSource(hostedSource(url.replace('//', '//ann:p%40ss@'))));
    expect(log[0].headers.authorization).toBe(`Basic ${btoa('ann:p@ss')}`);
    expect(JSON.stringify(failure)).not.toContain('ann');
  });

  it('resolves a relative address, and takes its name and pace from a live manifest', async () => {
    const manifest = { version: 1, name: 'job', live: { pollSeconds: 2 }, files: [{ path: EVENTS, size: 3 }] };
    const { url } = await serve(({ path }) => (path === '/app/data/' ? json(manifest) : { status: 404 }));
    const source = hostedSource('data', { baseUrl: `${url}/app/?logdir=data` });
    expect((await source.list(NEVER)).files).toMatchObject([
      { size: 3, location: { url: `${url}/app/data/${EVENTS}` } },
    ]);
    expect(source).toMatchObject({ name: 'job', pollSeconds: 2, followsByDefault: true });
  });
});

describe('a request that a browser refuses without saying why', () => {
  function failureInPage(address: string, { isUp = false, onLine = true, state = 'prompt' } = {}) {
    vi.stubGlobal('origin', 'https://viewer.test');
    vi.stubGlobal('navigator', { onLine, permissions: { query: async () => ({ state }) } });
    vi.stubGlobal('fetch', async (_, { mode }) =>
      isUp && mode === 'no-cors' ? new Response() : Promise.reject(new TypeError()),
    );
    return failureFrom(() => hostedSource(address).list(NEVER));
  }

  it("is put down to CORS if the host is up, with that host's rule", async () => {
    const ofServer = await failureInPage('https://logs.test/run', { isUp: true });
    expect(ofServer).toMatchObject({
      kind: 'cors',
      snippet: { nginx: expect.stringContaining('Allow-Origin "https://viewer.test"') },
    });
    const ofBucket = await failureInPage('s3://bucket/run', { isUp: true });
    expect(JSON.parse(ofBucket.snippet!)[0].AllowedOrigins).toEqual(['https://viewer.test']);
    expect(ofBucket.cure).toContain('region');
  });

  it('is otherwise put down to mixed content, a permission, or the network', async () => {
    expect((await failureInPage('http://logs.test/run')).kind).toBe('mixed-content');
    expect((await failureInPage('http://localhost:8000', { state: 'denied' })).cure).toContain('local network');
    expect((await failureInPage('https://logs.test/run', { onLine: false })).cause).toContain('offline');
    expect((await failureInPage('https://logs.test/run')).cause).toContain('could not be reached');
  });
});
