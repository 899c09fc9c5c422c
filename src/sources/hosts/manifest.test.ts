import { readFileSync } from 'node:fs';
import { afterEach, expect, it, vi } from 'vitest';
import { failureFrom, NEVER } from '../testing/logdirs';
import { hostedSource } from './hosted';

const VERSION_1 = readFileSync('src/sources/testing/formats/manifest-v1.json', 'utf8');

function open(text: string) {
  vi.stubGlobal('fetch', async () => new Response(text));
  return hostedSource('logs/rankboard.json', { baseUrl: 'https://site.test/app/' });
}

afterEach(() => void vi.unstubAllGlobals());

it.each([VERSION_1, `\uFEFF${VERSION_1.replaceAll('\n', '\r\n')}`])('still reads version 1 (%#)', async (text) => {
  const source = open(text);
  const { files, artifacts } = await source.list(NEVER);
  expect(files).toMatchObject([
    { path: 'renamed.bin' },
    { sizeHint: 880, location: { url: 'https://site.test/app/logs/run%201/events.out.tfevents.1767323045.node0' } },
  ]);
  expect(files[1].size).toBeUndefined();
  expect(artifacts).toMatchObject([{ path: 'run 1/projector_config.pbtxt' }]);
  expect(source.name).toBe('job');
});

it('refuses paths that leave the logdir, and keeps the rest', async () => {
  const paths = ['../a.tfevents', '/b.tfevents', 'https://other.test/c.tfevents', './d.tfevents'];
  const { files, failures } = await open(JSON.stringify({ version: 1, files: paths.map((path) => ({ path })) })).list(
    NEVER,
  );
  expect(files.map(({ path }) => path)).toEqual(['d.tfevents']);
  expect(failures).toHaveLength(3);
});

it.each([
  ['{"version":2}', 'newer Rankboard'],
  ['{"version":1,"files":[{"size":1}]}', 'files.0.path'],
  ['{"version":1,"files":[', 'not JSON'],
])('says what is wrong with %s', async (text, cause) => {
  expect((await failureFrom(() => open(text).list(NEVER))).cause).toContain(cause);
});
