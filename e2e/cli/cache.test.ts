import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { fileOf, writeSteps } from '../storage/job';
import { CLI, rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { printedUrl } from '../support/printed-url';
import { scratchFolders } from '../support/scratch';
import { serve } from '../support/serve';

const folder = scratchFolders();
/** Just above the least size that is cached. */
const JOB = path.join(folder(), 'job');
const EXPORT = ['export', JOB, '--wide'];
let table: string;

beforeAll(async () => {
  writeSteps(JOB, { tags: 5, to: 10_000 });
  table = (await rankboard([...EXPORT, '--no-cache'])).stdout;
});

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(dir, name))
    .filter((file) => statSync(file).isFile());
const cacheAt = async (dir: string) => JSON.parse((await rankboard(['cache', '--json', '--cache', dir])).stdout);
const copyOfJob = () => {
  const copy = path.join(folder(), 'copy');
  cpSync(JOB, copy, { recursive: true });
  return copy;
};
const isTable = async (...args: string[]) => {
  const { stdout, stderr } = await rankboard([...EXPORT, ...args]);
  return [stdout === table, stderr];
};

it('is written by one command, private, used by the next, shown and cleared', async () => {
  const cache = path.join(folder(), 'new/cache');
  await rankboard(['check', JOB], { env: { RANKBOARD_CACHE: cache } });
  const written = filesIn(cache);
  for (const file of [cache, path.dirname(written[0]), ...written]) expect(statSync(file).mode & 0o077, file).toBe(0);
  expect(await isTable('--cache', cache)).toEqual([true, '']);
  expect(filesIn(cache)).toEqual(written);

  const { bytes, logdirs } = await cacheAt(cache);
  expect(logdirs).toMatchObject([{ logdir: JOB, bytes }]);
  expect(bytes).toBeLessThan(statSync(fileOf(JOB, 0)).size);
  expect((await rankboard(['cache', '--cache', cache])).stdout).toMatch(
    /for 1 logdir, of at most 2\.0 GB\.\n.* MB .*job\n/,
  );
  writeFileSync(path.join(cache, 'mine.txt'), '');
  await rankboard(['cache', '--clear', '--cache', cache]);
  expect(readdirSync(cache)).toEqual(['mine.txt']);
});

it('is left alone by a small logdir, by inspect and by --no-cache', async () => {
  const env = { RANKBOARD_CACHE: path.join(folder(), 'cache') };
  for (const args of [
    ['check', DEMO],
    ['inspect', JOB],
    ['check', JOB, '--no-cache'],
  ])
    expect((await rankboard(args, { env })).stderr).toBe('');
  expect(existsSync(env.RANKBOARD_CACHE)).toBe(false);
});

it('lies in the platform’s cache folder by default', async () => {
  const home = folder();
  const { stdout } = await rankboard(['cache', '--json'], { env: { RANKBOARD_CACHE: '', XDG_CACHE_HOME: home } });
  expect(JSON.parse(stdout)).toEqual({
    directory: path.join(home, 'rankboard/logs'),
    bytes: 0,
    maxBytes: 2e9,
    logdirs: [],
  });
});

it('makes --max-memory a budget', async () => {
  expect(await isTable('--cache', folder(), '--max-memory', '100kB')).toEqual([true, '']);
  expect(await isTable('--no-cache', '--max-memory', '100kB')).toEqual([
    false,
    expect.stringContaining('limit of 100 kB'),
  ]);
});

it('gives up the logdir that was used longest ago, and never passes its cap', async () => {
  const [cache, second, third] = [folder(), copyOfJob(), copyOfJob()];
  await rankboard(['check', JOB, '--cache', cache]);
  const cap = Math.floor(2.5 * (await cacheAt(cache)).bytes);
  for (const dir of [second, JOB, third])
    await rankboard(['check', dir, '--cache', cache, '--cache-size', `${cap / 1000}kB`]);
  expect((await cacheAt(cache)).logdirs.map(({ logdir }) => logdir)).toEqual([third, JOB]);

  const small = folder();
  expect(await isTable('--cache', small, '--cache-size', '200kB')).toEqual([
    true,
    expect.stringMatching(/^[^\n]*cap of 200 kB[^\n]*kept in memory[^\n]*\n$/),
  ]);
  expect((await cacheAt(small)).bytes).toBe(0);
});

it('says once that it cannot be written, and goes on in memory', async () => {
  const file = path.join(folder(), 'file');
  writeFileSync(file, '');
  expect(await isTable('--cache', `${file}/cache`, '--max-memory', '5MB')).toEqual([
    true,
    expect.stringMatching(/^[^\n]*cache cannot be written[^\n]*file\/cache[^\n]*--no-cache\.\n$/),
  ]);
});

it('passes over a damaged segment with a notice, and mends itself', async () => {
  const cache = folder();
  await rankboard(['check', JOB, '--cache', cache]);
  const segment = filesIn(cache).find((file) => file.endsWith('.segment'));
  writeFileSync(segment, readFileSync(segment).fill(7, 300_000, 300_010));
  expect(await isTable('--cache', cache)).toEqual([true, expect.stringMatching(/segment of the cache is damaged/)]);
  expect(await isTable('--cache', cache)).toEqual([true, '']);
});

it('is shared by processes that write and clear it at once', async () => {
  const cache = folder();
  const exports = ['200kB', '1MB', '1GB'].map((size) => isTable('--cache', cache, '--max-memory', size));
  await rankboard(['cache', '--clear', '--cache', cache]);
  expect((await Promise.all(exports)).map(([isRight]) => isRight)).toEqual([true, true, true]);
  expect(await isTable('--cache', cache)).toEqual([true, '']);
});

it('is written by a server that nobody asks, and when the server stops', async () => {
  const [cache, job] = [folder(), copyOfJob()];
  const first = await serve(job, '--cache', cache);
  await expect.poll(() => filesIn(cache).some((file) => file.endsWith('summaries')), { timeout: 60_000 }).toBe(true);
  await first.stop();
  const before = (await cacheAt(cache)).bytes;

  writeSteps(job, { tags: 5, from: 10_000, to: 11_000 });
  const second = await serve(job, '--cache', cache);
  const scope = { logdirs: [{ key: 'copy', place: 0 }], filter: {}, ranksFromTags: false };
  const rows = async () => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
    const body = JSON.stringify({ scope, args: { format: 'csv', shape: 'wide', latestOnly: false } });
    return (
      (await (await fetch(new URL('engine/table', second.url), { ...request, body })).text()).split('\n').length - 2
    );
  };
  await expect.poll(rows, { timeout: 60_000 }).toBe(44_000);
  await rows();
  await second.stop();
  expect((await cacheAt(cache)).bytes).toBeGreaterThan(1.05 * before);
});

it.each(['cache', 'index'])('“rankboard %s” still serves a folder of that name', async (name) => {
  const cwd = folder();
  mkdirSync(path.join(cwd, name));
  const server = spawn(process.execPath, [CLI, name, '--port', '0'], { cwd });
  expect(await printedUrl(server)).toContain(`logdir=logs/${name}`);
  server.kill();
  await once(server, 'close');
  expect((await rankboard([name, name === 'cache' ? '--json' : '--help'], { cwd })).stdout).toMatch(/maxBytes|--shard/);
  rmSync(cwd, { recursive: true });
});
