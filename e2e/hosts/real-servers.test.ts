import { appendFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hostedSource } from '../../src/sources/hosts/hosted';
import { nodeSource } from '../../src/sources/node-source';
import { openBytes, readRange } from '../../src/sources/open-bytes';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  failureFrom,
  NEVER,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { lacks } from '../support/tools';
import { keepToLoopback } from './loopback-only';
import { type Minio, startMinio } from './minio';
import { PROGRAMS, type RunningHost, startApache, startCaddy, startNginx, startPython } from './real-servers';

const LOGDIR = awkwardLogdir();
const ONE = { [`run/${EVENTS}`]: eventBytes(9) };
const manifestOf = (files: object) =>
  Buffer.from(JSON.stringify({ version: 1, files: Object.keys(files).map((path) => ({ path })) }));
const SITE = {
  ...below('my logs', { ...LOGDIR, 'model.ckpt': Buffer.from('weights'), [`._${EVENTS}`]: Buffer.from('litter') }),
  ...below('my logs 2', ONE),
  ...below('loops', ONE),
  ...below('nest/nest/nest', ONE),
  ...below('growing', ONE),
  ...below('paged', {
    ...ONE,
    'index.html': Buffer.from('<html><a href="/">Home</a>'),
    'rankboard.json': manifestOf(ONE),
  }),
  ...below('hidden', { ...ONE, 'index.html': Buffer.from('<html><a href="/">Home</a>') }),
  [`packed/${EVENTS}.gz`]: gzipSync(eventBytes(7)),
  'packed/job.zip': Buffer.from(zipSync(below('job', LOGDIR))),
  'renamed.bin': eventBytes(5),
};

beforeAll(keepToLoopback);
afterAll(removeTempFolders);

const SERVERS = [
  { name: 'nginx', program: PROGRAMS.nginx, start: startNginx, hasSizes: true },
  {
    name: 'nginx with JSON',
    program: PROGRAMS.nginx,
    start: (root) => startNginx(root, { format: 'json' }),
    hasSizes: true,
  },
  { name: 'Apache', program: PROGRAMS.apache, start: startApache, hasSizes: false },
  { name: 'Caddy', program: PROGRAMS.caddy, start: startCaddy, hasSizes: true },
  { name: 'Python', program: PROGRAMS.python, start: startPython, hasSizes: true },
  {
    name: 'plain Python',
    program: PROGRAMS.python,
    start: (root) => startPython(root, { cors: false }),
    hasSizes: true,
  },
];

for (const { name, program, start, hasSizes } of SERVERS) {
  describe.skipIf(lacks(name, program, 'Run .ci/run, which installs it.'))(name, () => {
    let root: string;
    let host: RunningHost;
    const open = (address: string) => hostedSource(`${host.url}/${address}`);
    beforeAll(async () => {
      root = tempFolder(SITE);
      symlinkSync('.', path.join(root, 'loops/self'));
      symlinkSync('..', path.join(root, 'loops/run/up'));
      host = await start(root);
      return host.stop;
    });

    it.each(['my logs', 'my%20logs/'])('gives the same files as the folder at %s', async (address) => {
      const source = open(address);
      expect(await readSource(source)).toEqual(LOGDIR);
      expect(await readSource(nodeSource(path.join(root, 'my logs')))).toEqual(LOGDIR);
      expect(source.name).toBe('my logs');
    });

    it('tells how large the files are, and that they are fresh', async () => {
      const source = open('my logs');
      const { files } = await source.list(NEVER);
      for (const { path, size, sizeHint, modifiedMs } of files) {
        if (hasSizes) expect(size).toBe(LOGDIR[path].length);
        else expect(Math.abs(sizeHint! - LOGDIR[path].length)).toBeLessThan(103);
        expect(source.followsByDefault || Date.now() - modifiedMs! < 3_600_000).toBe(true);
      }
    });

    it('reads ranges, and what is appended', async () => {
      const source = open('growing');
      const [{ location, version }] = (await source.list(NEVER)).files;
      const bytes = ONE[`run/${EVENTS}`];
      const read = async (start: number, end?: number) =>
        Buffer.from(await readRange(openBytes, location, { start, end }, NEVER));
      expect(await read(10, 50)).toEqual(bytes.subarray(10, 50));
      expect(await read(bytes.length)).toHaveLength(0);
      expect(await read(bytes.length + 5)).toHaveLength(0);
      appendFileSync(path.join(root, 'growing/run', EVENTS), 'more');
      expect(`${await read(bytes.length)}`).toBe('more');
      const [grown] = (await source.list(NEVER)).files;
      expect(grown.size).toBe(hasSizes ? bytes.length + 4 : undefined);
      if (version !== undefined) expect(grown.version).not.toBe(version);
    });

    it('opens one file, whatever its name', async () => {
      expect(await readSource(open(`my logs/${EVENTS}`))).toEqual({ [EVENTS]: LOGDIR[EVENTS] });
      expect(await readSource(open(`my logs/starting/${EVENTS}`))).toEqual({ [EVENTS]: Buffer.alloc(0) });
      expect(await readSource(open('renamed.bin'))).toEqual({ 'renamed.bin': eventBytes(5) });
    });

    it('opens archives, alone and in a folder', async () => {
      expect(await readSource(open('packed/job.zip'))).toEqual(LOGDIR);
      expect(await readSource(open('packed'))).toEqual({ ...below('job', LOGDIR), [`${EVENTS}.gz`]: eventBytes(7) });
    });

    it('does not follow links that loop, and is not fooled by folders of one name', async () => {
      expect(await readSource(open('loops'))).toEqual(ONE);
      expect(await readSource(open('nest'))).toEqual(below('nest/nest', ONE));
    });

    it('uses a manifest where a page hides the listing', async () => {
      expect(await readSource(open('paged'))).toEqual(ONE);
      expect(await readSource(open('paged/rankboard.json'))).toEqual(ONE);
      expect(await failureFrom(() => readSource(open('hidden')))).toMatchObject({ kind: 'no-listing' });
    });

    it('says that a wrong address is not found', async () => {
      expect(await failureFrom(() => readSource(open('nowhere')))).toMatchObject({ kind: 'not-found' });
    });
  });
}

it.skipIf(!PROGRAMS.nginx)('asks for a manifest where nginx may not list', async () => {
  const host = await startNginx(tempFolder(SITE), { format: 'none' });
  const failure = await failureFrom(() => readSource(hostedSource(`${host.url}/my logs`))).finally(host.stop);
  expect(failure).toMatchObject({ kind: 'no-listing', cure: expect.stringContaining('rankboard manifest') });
});

describe.skipIf(lacks('MinIO', PROGRAMS.minio, 'Run .ci/run, which installs it.'))('MinIO', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
    await minio.addBucket('open', SITE);
    await minio.addBucket('unlisted', below('paged', { ...ONE, 'rankboard.json': manifestOf(ONE) }), ['GetObject']);
    await minio.addBucket('closed', { 'job.zip': SITE['packed/job.zip'] }, []);
    return minio.stop;
  });
  const s3 = (place: string) => hostedSource(`s3://${place}?endpoint=${minio.url}`);

  it('gives the same files as the folder, in each spelling', async () => {
    expect(await readSource(s3('open/my logs'))).toEqual(LOGDIR);
    expect(await readSource(hostedSource('s3://open/my logs/', { endpoints: { s3: minio.url } }))).toEqual(LOGDIR);
    expect(await readSource(hostedSource(`${minio.url}/open/my%20logs`))).toEqual(LOGDIR);
    expect(await readSource(s3('open/my logs/a+b#c%d?é&x'))).toEqual({ [EVENTS]: LOGDIR[`a+b#c%d?é&x/${EVENTS}`] });
    expect(await readSource(hostedSource(`${minio.url}/open/`))).toHaveProperty([`my logs/${EVENTS}`]);
  });

  it('follows pages', async () => {
    const plainFetch = globalThis.fetch;
    let pages = 0;
    globalThis.fetch = (url, init) =>
      plainFetch(`${url}`.includes('list-type') && ++pages ? `${url}&max-keys=2` : url, init);
    expect(await readSource(s3('open/my logs')).finally(() => (globalThis.fetch = plainFetch))).toEqual(LOGDIR);
    expect(pages).toBeGreaterThanOrEqual(4);
  });

  it('opens one object, and a presigned one', async () => {
    expect(await readSource(s3('open/renamed.bin'))).toEqual({ 'renamed.bin': eventBytes(5) });
    expect(await readSource(hostedSource(minio.presign('closed', 'job.zip')))).toEqual(LOGDIR);
  });

  it('uses a manifest where the bucket may be read but not listed', async () => {
    expect(await readSource(s3('unlisted/paged'))).toEqual(ONE);
    expect(await readSource(hostedSource(`${minio.url}/unlisted/paged/`))).toEqual(ONE);
  });

  it('names each failure, and never a signature', async () => {
    expect(await failureFrom(() => readSource(s3('closed/logs')))).toMatchObject({
      kind: 'private',
      cure: expect.stringContaining('presigned'),
    });
    expect(await failureFrom(() => readSource(hostedSource(`${minio.url}/closed/logs`)))).toMatchObject({
      cure: expect.stringContaining('presigned'),
    });
    expect(await failureFrom(() => readSource(s3('open/my log')))).toMatchObject({ kind: 'not-found' });
    expect(await failureFrom(() => readSource(hostedSource(`${minio.url}/open/my log`)))).toMatchObject({
      kind: 'not-found',
    });
    const changed = minio.presign('closed', 'job.zip').replace('Expires=3600', 'Expires=3601');
    const failure = await failureFrom(() => readSource(hostedSource(changed)));
    expect(failure.cause).toContain('signed URL');
    expect(JSON.stringify(failure)).not.toContain('X-Amz');
  });
});
