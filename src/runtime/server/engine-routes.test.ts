import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { WINDOW } from '../../engine/testing/charts';
import { MemoryLogdir } from '../../engine/testing/memory-logdir';
import { memoryService, TestClient } from '../../engine/testing/memory-service';
import { imageValue } from '../../format/encode/kinds';
import { scalarLog, span, valueLog } from '../../format/testing/write-log';
import { decodeReply } from '../../protocol/wire';
import { createRoutes } from './routes';

const IMAGE = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>');
const TABLE = { format: 'csv', shape: 'long', latestOnly: false };
const LIMIT_BYTES = 2 ** 25;

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

async function serve(rules = {}) {
  const service = memoryService({
    logs: new MemoryLogdir({
      'a/tfevents.1': scalarLog(span(0, 500)),
      'a/tfevents.2': valueLog([imageValue('picture', { width: 1, height: 1 }, IMAGE)]),
    }),
  });
  const client = await new TestClient(service).settle();
  const site = { pageDirectory: '.', pathPrefix: '', logdirs: new Map(), query: '', hostNames: [], corsOrigins: [] };
  const server = createServer(createRoutes({ ...site, service, ...rules }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();

  const start = (path, { method = 'POST', headers = {} } = {}) =>
    request({ host: '127.0.0.1', port, path, method, headers: { 'content-type': 'application/json', ...headers } });
  async function replyTo(sent) {
    const [reply] = await once(sent, 'response');
    // The server hangs up on a body that it has refused.
    sent.on('error', () => {});
    return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(await reply.toArray()) };
  }
  const bodyOf = (args, rest = {}) => JSON.stringify({ scope: client.scope, args, ...rest });
  const send = (path, body, options) => replyTo(start(path, options).end(body));
  const ask = (name, args, headers) => send(`/engine/${name}`, bodyOf(args), { headers });

  const query = { kind: 'image', tag: 'picture', runs: ['0:a'], frames: [{ step: 0, nth: 0 }] };
  const [[{ files }]] = await client.ask('items', query);
  const media = (headers) => send(`/engine/media?${new URLSearchParams(files[0])}`, '', { method: 'GET', headers });
  /** The status that a query, a download and an image all get. */
  async function statusWith(headers) {
    const replies = [await ask('ping', null, headers), await ask('table', TABLE, headers), await media(headers)];
    const statuses = [...new Set(replies.map(({ status }) => status))];
    return statuses.length === 1 ? statuses[0] : statuses;
  }
  return { service, client, port, start, replyTo, bodyOf, send, ask, media, statusWith };
}

const refusalIn = ({ status, body }) => [status, JSON.parse(body).kind];

describe('a reply', () => {
  it('is what the engine answers, compressed where the client takes that, and never stored', async () => {
    const { client, ask } = await serve();
    const args = { data: client.chartData(), window: WINDOW };
    const direct = { ...(await client.ask('chart', args)), key: expect.any(String) };
    const [plain, packed] = [await ask('chart', args), await ask('chart', args, { 'accept-encoding': 'br, gzip' })];
    expect(decodeReply('chart', plain.body)).toEqual(direct);
    expect(decodeReply('chart', gunzipSync(packed.body))).toEqual(direct);
    expect(packed.headers).toMatchObject({ 'content-encoding': 'gzip', 'cache-control': 'no-store' });
  });

  it('with logged bytes has no type that a browser would run', async () => {
    const { body, headers } = await (await serve()).media();
    expect(body).toEqual(IMAGE);
    expect(headers).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'x-content-type-options': 'nosniff',
    });
  });

  it('comes from below --path_prefix only', async () => {
    const { send, bodyOf } = await serve({ pathPrefix: '/board' });
    expect((await send('/board/engine/ping', bodyOf(null))).status).toBe(200);
    expect((await send('/other/engine/ping', bodyOf(null))).status).toBe(404);
  });

  it('is no longer worked on once its client has gone', async () => {
    const { service, start, bodyOf } = await serve();
    const asked = vi.spyOn(service, 'ask').mockReturnValue(new Promise(() => {}));
    const sent = start('/engine/fileRows').end(bodyOf(null));
    await vi.waitUntil(() => asked.mock.lastCall, { timeout: 60_000 });
    const signal = asked.mock.lastCall[2];
    expect(signal.aborted).toBe(false);
    sent.on('error', () => {}).destroy();
    await once(signal, 'abort');
  });
});

it('says what is wrong with a request', async () => {
  const { client, send, ask, bodyOf } = await serve();
  const ping = (body, headers) => send('/engine/ping', body, { headers }).then(refusalIn);
  expect(await ping('{"scope":')).toEqual([400, 'bad-request']);
  expect(await ping(bodyOf(1))).toEqual([400, 'bad-request']);
  expect(await ping(bodyOf(null), { 'content-type': 'text/plain' })).toEqual([400, 'bad-request']);
  expect(await ping(bodyOf(null), { 'content-encoding': 'gzip' })).toEqual([400, 'bad-request']);
  expect(await ping(bodyOf(null), { 'rankboard-protocol': '999' })).toEqual([400, 'other-version']);
  expect(await ping(bodyOf(null, { epoch: 'earlier' }))).toEqual([409, 'outdated']);
  const scope = { ...client.scope, logdirs: [{ key: 'other', place: 0 }] };
  expect(await ping(bodyOf(null, { scope }))).toEqual([404, 'unknown-logdir']);
  expect((await ask('constructor', null)).status).toBe(404);
  expect((await send('/engine/forgetGone', '', { method: 'GET' })).status).toBe(405);
  expect((await send('/logs/logs', '{}')).status).toBe(405);
});

describe('queries, downloads and media', () => {
  it('go by the name in Host', async () => {
    const { statusWith } = await serve({ hostNames: ['proxy.test'] });
    expect(await statusWith({ host: 'localhost:1' })).toBe(200);
    expect(await statusWith({ host: 'proxy.test' })).toBe(200);
    expect(await statusWith({ host: 'other.test' })).toBe(403);
  });

  it('need the token', async () => {
    const { statusWith, port } = await serve({ token: 'secret' });
    expect(await statusWith({})).toBe(401);
    expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusWith({ authorization: 'Bearer secret' })).toBe(200);
    expect(await statusWith({ cookie: `rankboard-${port}=secret` })).toBe(200);
  });

  it('are refused to a page of another origin, also on another port of the same machine', async () => {
    const { statusWith, port, send } = await serve();
    expect(await statusWith({ origin: `http://127.0.0.1:${port}`, 'sec-fetch-site': 'same-origin' })).toBe(200);
    for (const origin of ['https://other.test', 'http://127.0.0.1:1', 'null'])
      expect(await statusWith({ origin }), origin).toBe(403);
    for (const site of ['cross-site', 'same-site']) expect(await statusWith({ 'sec-fetch-site': site })).toBe(403);
    const preflight = await send('/engine/ping', '', { method: 'OPTIONS', headers: { origin: 'https://other.test' } });
    expect([preflight.status, preflight.headers['access-control-allow-origin']]).toEqual([405, undefined]);
  });

  it('pass from the page behind a proxy that rewrites Host', async () => {
    const origin = 'http://hub.test';
    expect(await (await serve()).statusWith({ origin, 'rankboard-origin': origin })).toBe(200);
  });

  it('are open to an origin that --cors names, and to no other', async () => {
    const origin = 'https://a.test';
    const { statusWith, send, ask } = await serve({ corsOrigins: [origin] });
    expect(await statusWith({ origin, 'sec-fetch-site': 'cross-site' })).toBe(200);
    expect(await statusWith({ origin: 'https://b.test', 'sec-fetch-site': 'cross-site' })).toBe(403);
    expect((await ask('ping', null, { origin })).headers['access-control-allow-origin']).toBe(origin);
    const { headers } = await send('/engine/ping', '', { method: 'OPTIONS', headers: { origin } });
    expect(headers['access-control-allow-headers']).toMatch(/Content-Type.*Rankboard-Protocol/);
  });
});

describe('the limits', () => {
  it('refuse a body that is too large, as announced, as sent or as unpacked', async () => {
    const { start, replyTo, send, bodyOf } = await serve();
    const padded = (length) => bodyOf(null).padEnd(length);
    const packed = (length) =>
      send('/engine/ping', gzipSync(padded(length)), { headers: { 'content-encoding': 'gzip' } });
    const announced = start('/engine/ping', { headers: { 'content-length': LIMIT_BYTES + 1 } });
    announced.flushHeaders();
    expect(refusalIn(await replyTo(announced))).toEqual([413, 'bad-request']);
    const streamed = start('/engine/ping');
    streamed.write(padded(LIMIT_BYTES + 1));
    expect((await replyTo(streamed)).status).toBe(413);
    expect([(await packed(LIMIT_BYTES + 1)).status, (await packed(LIMIT_BYTES)).status]).toEqual([413, 200]);
  });

  it('refuse a fifth download while four are under way, and let queries pass', async () => {
    const { service, ask } = await serve();
    let release;
    const gate = new Promise((resolve) => (release = () => resolve([])));
    const download = vi.spyOn(service, 'download').mockReturnValue(gate);
    const first = span(0, 4).map(() => ask('table', TABLE));
    await vi.waitUntil(() => download.mock.calls.length === 4, { timeout: 60_000 });
    const refused = await ask('table', TABLE);
    expect([...refusalIn(refused), refused.headers['retry-after']]).toEqual([429, 'busy', '1']);
    expect((await ask('ping', null)).status).toBe(200);
    release();
    await Promise.all(first);
    expect((await ask('table', TABLE)).status).toBe(200);
  });

  it('refuse requests past a burst, until time has passed', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    const { ask } = await serve();
    let passed = 0;
    while (passed < 3000 && (await ask('ping', null)).status === 200) passed++;
    expect(passed).toBe(2000);
    vi.advanceTimersByTime(1);
    expect([(await ask('ping', null)).status, (await ask('ping', null)).status]).toEqual([200, 429]);
  });
});
