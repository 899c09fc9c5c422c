import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { scalarLog, span } from '../../src/format/testing/write-log';
import { hostedSource } from '../../src/sources/hosts/hosted';
import { keepToLoopback } from '../hosts/loopback-only';
import { json, startStandIn } from '../hosts/stand-in';
import { capped } from './capped';

beforeEach(keepToLoopback);
afterEach(() => void vi.unstubAllGlobals());

const NOT_FOUND = { status: 404 };
const index = (links) => ({
  body: `<title>Index of /</title>${links.map((link) => `<a href="${link}">x</a>`).join('')}`,
});

async function serve(answer) {
  const host = await startStandIn(answer);
  onTestFinished(host.stop);
  return host;
}

it('refuses a listing page over 64 MiB', async () => {
  const body = Buffer.alloc(2 ** 26 + 1, ' ');
  body.write(index([]).body);
  const { url } = await serve(({ path }) => (path === '/logs/' ? { body } : NOT_FOUND));
  const { status, stderr } = await capped(250, ['inspect', `${url}/logs/`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('limit of 64 MiB')]);
});

it('does not download a .tar.gz over 256 MB that lies beside event files', async () => {
  const log = Buffer.from(scalarLog([0]));
  const listing = [
    { name: 'events.out.tfevents.1', type: 'file', size: log.length },
    { name: 'model.tar.gz', type: 'file', size: 256e6 + 1 },
  ];
  const answers = { '/logs/': json(listing), '/logs/events.out.tfevents.1': { body: log } };
  const host = await serve(({ path }) => answers[path] ?? NOT_FOUND);
  const { stdout } = await capped(150, ['inspect', `${host.url}/logs/`]);
  expect(stdout).toMatch(/1 scalar point\n.*model.tar.gz: It is over 256 MB/s);
  expect(host.log.filter(({ path }) => path.includes('model'))).toEqual([]);
});

it('has at most 8 listing requests under way', async () => {
  const folders = span(0, 40).map((folder) => `d${folder}/`);
  const { url } = await serve(({ path }) => (path.endsWith('/') ? index(path === '/' ? folders : []) : NOT_FOUND));
  const loopbackFetch = fetch;
  let [underWay, most] = [0, 0];
  vi.stubGlobal('fetch', (...args) => {
    most = Math.max(most, ++underWay);
    return loopbackFetch(...args).finally(() => underWay--);
  });
  await hostedSource(url).list(new AbortController().signal);
  expect(most).toBe(8);
});
