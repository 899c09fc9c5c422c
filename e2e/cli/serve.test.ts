import { appendFileSync, cpSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { get, Server } from 'node:http';
import { hostname } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { afterAll, afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parseLogdirSpec } from '../../src/cli/tensorboard-flags';
import { encodePath } from '../../src/sources/address';
import { hostedSource } from '../../src/sources/hosts/hosted';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { PAGE_FILES, runCommand } from '../hosts/commands';
import { keepToLoopback } from '../hosts/loopback-only';

vi.mock('../../src/cli/page-files', () => ({ pageDirectory: () => PAGE }));

const PAGE = tempFolder(PAGE_FILES);
const LOGDIR = awkwardLogdir();
const ROOT = tempFolder({
  ...below('job', { ...LOGDIR, 'notes.txt': Buffer.from('private') }),
  [EVENTS]: eventBytes(1),
});
const JOB = path.join(ROOT, 'job');
const realListen = Server.prototype.listen;

beforeEach(keepToLoopback);
afterEach(() => void vi.restoreAllMocks());
afterAll(removeTempFolders);

/** Whatever address is asked for, the test's server stays on loopback. */
async function serve(...args: string[]) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.spyOn(process, 'once').mockReturnThis();
  const listen = vi.spyOn(Server.prototype, 'listen').mockImplementation(function (options) {
    onTestFinished(() => void this.close().closeAllConnections());
    return realListen.call(this, { ...options, host: '127.0.0.1' });
  });
  await runCommand(...args);
  const url = new URL(log.mock.lastCall![0]);
  const ask = (at: string, headers = {}) =>
    new Promise<{ status; headers; body: Buffer }>((resolve, reject) => {
      get({ host: '127.0.0.1', port: url.port, path: at, headers }, async (reply) =>
        resolve({ status: reply.statusCode, headers: reply.headers, body: Buffer.concat(await reply.toArray()) }),
      ).on('error', reject);
    });
  const sources = url.searchParams.getAll('logdir').map((logdir) => hostedSource(logdir, { baseUrl: url.href }));
  return { url, ask, sources, host: listen.mock.lastCall![0].host };
}

it('is the default command, and gives the page the logdir to follow', async () => {
  const { url, ask, sources, host } = await serve(JOB, '--port', '0');
  expect([host, url.hostname, url.search]).toEqual(['127.0.0.1', '127.0.0.1', '?logdir=logs/job']);
  expect(String((await ask(`/${url.search}`)).body)).toContain('<title>Rankboard</title>');
  expect((await ask('/')).headers.location).toBe('./?logdir=logs/job');
  expect(await readSource(sources[0])).toEqual(LOGDIR);
  expect(sources[0]).toMatchObject({ name: 'job', pollSeconds: 5, followsByDefault: true });
  for (const [name, bytes] of Object.entries(LOGDIR))
    expect((await ask(`/logs/job/${encodePath(name)}`)).body).toEqual(bytes);
});

it.each([
  ['bytes=10-19', 206, [10, 20]],
  ['bytes=0-0', 206, [0, 1]],
  ['bytes=100-999999', 206, [100]],
  ['bytes=-5', 206, [-5]],
  ['bytes=9-2', 200, [0]],
  ['bytes=999999-', 416, undefined],
])('answers %s with %i', async (range, status, slice) => {
  const reply = await (await serve(JOB, '--port=0')).ask(`/logs/job/${EVENTS}`, { range });
  expect(reply.status).toBe(status);
  if (slice) expect(reply.body).toEqual(LOGDIR[EVENTS].subarray(...slice));
});

it('serves nothing but the page, the listing and event files', async () => {
  const { ask } = await serve(JOB, '--port=0');
  const outside = [
    'notes.txt',
    `../${EVENTS}`,
    `%2e%2e/${EVENTS}`,
    `..%2f${EVENTS}`,
    `${ROOT}/${EVENTS}`,
    '%00',
    '%',
    'starting',
  ];
  for (const name of outside) expect((await ask(`/logs/job/${name}`)).status, name).toBe(404);
  expect((await ask(`/..%2f${path.basename(ROOT)}/${EVENTS}`)).status).toBe(404);
  expect((await ask('/assets/page.js')).headers['content-type']).toBe('text/javascript');
});

it('goes by what a file holds now, and not by its name', async () => {
  const text = Buffer.from('password = hunter2');
  const logs = { [`damaged/${EVENTS}`]: Buffer.concat([text, eventBytes(3)]), [`empty/${EVENTS}`]: Buffer.alloc(0) };
  const others = { 'read_tfevents.py': text, [`${EVENTS}.gz`]: gzipSync(text) };
  const job = path.join(tempFolder(below('job', { ...logs, ...others, 'rankboard-index/notes': text })), 'job');
  const links = [EVENTS, 'rankboard-index/summaries'];
  for (const link of links) symlinkSync(path.join(JOB, 'notes.txt'), path.join(job, link));
  const { ask, sources } = await serve(job, '--port=0');
  for (const name of [...links, ...Object.keys(others)])
    expect((await ask(`/logs/job/${name}`)).status, name).toBe(404);
  expect(await readSource(sources[0], { allowFailures: true })).toEqual(logs);
  const { failures, index } = JSON.parse(String((await ask('/logs/job')).body));
  expect([failures.map((each) => each.path), index]).toEqual([[EVENTS, `${EVENTS}.gz`], undefined]);

  writeFileSync(path.join(job, 'empty', EVENTS), text);
  expect((await ask(`/logs/job/empty/${EVENTS}`)).status).toBe(404);
  rmSync(path.join(job, EVENTS));
  writeFileSync(path.join(job, EVENTS), eventBytes(2));
  expect((await ask(`/logs/job/${EVENTS}`)).body).toEqual(eventBytes(2));
});

it('waits for a logdir, and then shows it grow', async () => {
  const later = path.join(tempFolder(), 'later');
  const [source] = (await serve('serve', '--logdir', later, '--port=0', '--reload_interval', '2')).sources;
  expect(await readSource(source)).toEqual({});
  cpSync(JOB, later, { recursive: true });
  appendFileSync(path.join(later, EVENTS), 'more');
  expect(await readSource(source)).toEqual({
    ...LOGDIR,
    [EVENTS]: Buffer.concat([LOGDIR[EVENTS], Buffer.from('more')]),
  });
  expect(source.pollSeconds).toBe(2);
});

it('serves archives and single files', async () => {
  const files = {
    'a.zip': Buffer.from(zipSync(below('job', LOGDIR))),
    'run.bin': eventBytes(4),
    [`${EVENTS}.gz`]: gzipSync(eventBytes(5)),
  };
  const root = tempFolder(files);
  const { sources } = await serve(...Object.keys(files).map((name) => path.join(root, name)), '--port=0');
  const read = await Promise.all(sources.map((source) => readSource(source)));
  expect(read).toEqual([LOGDIR, { 'run.bin': eventBytes(4) }, { [`${EVENTS}.gz`]: eventBytes(5) }]);
});

it("takes TensorBoard's flags, and passes on URLs and filters", async () => {
  const spec = `a b:${JOB},a b:${JOB},http://127.0.0.1/x&y`;
  const flags = ['--path_prefix', 'user/a@b/', '--reload_interval=0', '--load_fast=false', '--exclude-tags', 'a+&'];
  const { url, ask, sources } = await serve('--logdir_spec', spec, '--port=0', ...flags);
  expect([...url.searchParams]).toEqual([
    ['logdir', 'logs/a-b'],
    ['logdir', 'logs/a-b-2'],
    ['logdir', 'http://127.0.0.1/x&y'],
    ['exclude-tags', 'a+&'],
  ]);
  expect(await readSource(sources[1])).toEqual(LOGDIR);
  expect(sources[1]).toMatchObject({ name: 'a b', pollSeconds: undefined });
  expect((await ask('/user/a@b?x')).headers.location).toBe('./a@b/?x');
  expect((await ask('/logs/a-b')).status).toBe(404);
});

it('prints no password', async () => {
  const { url } = await serve('http://ann:hunter2@127.0.0.1/logs', '--port=0');
  expect(url.searchParams.get('logdir')).toBe('http://127.0.0.1/logs');
});

it('reads a colon in --logdir_spec as TensorBoard does', () => {
  expect(parseLogdirSpec('a:/x/03:04,/x/03:04,b:s3://k/p,C:\\x')).toEqual([
    { name: 'a', logdir: '/x/03:04' },
    { logdir: '/x/03:04' },
    { name: 'b', logdir: 's3://k/p' },
    { logdir: 'C:\\x' },
  ]);
});

it('takes the next free port, unless one was asked for', async () => {
  const [first, second] = [(await serve()).url, (await serve()).url];
  expect(Number(first.port)).toBeGreaterThanOrEqual(6006);
  expect(Number(second.port)).toBeGreaterThan(Number(first.port));
  await expect(serve('--port', first.port)).rejects.toThrow('is in use');
});

it.each([
  ['--port=70000'],
  ['--reload_interval=-1'],
  ['--cors=nowhere'],
  ['--runs=('],
  ['ftp://x/y'],
  [''],
  ['chekc', JOB],
  ['--bind_all', '--host=::1'],
])('refuses %j', (...args) => expect(serve(...args)).rejects.toThrow());

describe('access', () => {
  it('goes by the name in Host, and not its port', async () => {
    const { ask } = await serve(JOB, '--port=0', '--allow-host', 'Proxy.test');
    const hosts = {
      'localhost:1': 200,
      '[::1]:9': 200,
      'proxy.test:443': 200,
      'other.test': 403,
      'localhost.other.test': 403,
    };
    for (const [host, status] of Object.entries(hosts))
      expect((await ask('/logs/job', { host })).status, host).toBe(status);
  });

  it('sends CORS headers only to an origin that was asked for', async () => {
    const allowed = async ({ ask }, origin: string) =>
      (await ask('/logs/job', { origin })).headers['access-control-allow-origin'];
    expect(await allowed(await serve(JOB, '--port=0'), 'https://a.test')).toBeUndefined();
    const open = await serve(JOB, '--port=0', '--cors', 'https://a.test/');
    expect([await allowed(open, 'https://a.test'), await allowed(open, 'https://b.test')]).toEqual([
      'https://a.test',
      undefined,
    ]);
  });

  it('moves the token into the path for a frame of another site, and then answers to any name if asked to', async () => {
    const { url, ask } = await serve(JOB, '--port=0', '--token', '--allow-host=*', '--path_prefix=/board');
    const folder = `~${url.searchParams.get('token')}`;
    const framed = { 'sec-fetch-dest': 'iframe', 'sec-fetch-site': 'cross-site' };
    expect((await ask(`/board/${url.search}`, framed)).headers.location).toBe(`./${folder}/?logdir=logs/job`);
    expect((await ask(`/board/${folder}`)).headers.location).toBe(`./${folder}/`);
    expect((await ask(`/board/${folder}/logs/job`, { host: 'hub.test' })).status).toBe(200);
    for (const wrong of ['~', '~wrong', `${folder}x`, '.'])
      expect((await ask(`/board/${wrong}/logs/job`, { host: 'hub.test' })).status).toBe(401);
  });

  it('answers to no other name without a token, even if asked to', async () => {
    const { ask } = await serve(JOB, '--port=0', '--allow-host=*');
    expect((await ask('/logs/job', { host: 'hub.test' })).status).toBe(403);
  });

  it.each(['--bind_all', '--host=0.0.0.0'])('needs the token with %s, and swaps it for a cookie', async (flag) => {
    const { url, ask } = await serve(JOB, '--port=0', flag);
    expect(url.hostname).toBe(hostname().toLowerCase());
    for (const at of ['/', '/logs/job', `/logs/job/${EVENTS}`, '/?token=', '/?token=wrong'])
      expect((await ask(at)).status).toBe(401);
    const { headers } = await ask(`/${url.search}`, { host: url.host });
    expect(headers.location).toBe('./?logdir=logs/job');
    expect(headers['set-cookie'][0]).toContain('HttpOnly');
    expect((await ask('/logs/job', { cookie: `a=b; ${headers['set-cookie'][0].split(';')[0]}` })).status).toBe(200);
    expect((await ask('/logs/job', { authorization: `Bearer ${url.searchParams.get('token')}` })).status).toBe(200);
  });
});
