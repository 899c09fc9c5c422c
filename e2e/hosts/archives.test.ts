import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { linkSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { Zip, type ZipInputFile, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { afterAll, describe, expect, it } from 'vitest';
import { droppedSource } from '../../src/sources/local/dropped';
import { nodeSource } from '../../src/sources/node-source';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  failureFrom,
  type Files,
  NEVER,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { findProgram, lacks } from '../support/tools';

const LOGDIR = awkwardLogdir();
const ONE = { [EVENTS]: eventBytes(3) };
const zipOf = (files: Files, level: 0 | 6 = 6) => Buffer.from(zipSync(files, { level }));
const tarOf = async (files: Files) =>
  Buffer.from(
    await packTar(Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body }))),
  );

function drop(files: Files, areLoose = true) {
  const dropped = Object.entries(files).map(([path, bytes]) => ({ path, file: new File([bytes], path) }));
  return droppedSource({ name: 'drop', areLoose, list: async () => dropped });
}

afterAll(removeTempFolders);

describe.skipIf(lacks('zip', findProgram('zip'), 'Install it with your package manager.'))(
  'an archive of a logdir',
  () => {
    it.each([
      ['a.zip', 'zip', '-qr'],
      ['STORED.ZIP', 'zip', '-qr0'],
      ['zip64.zip', 'zip', '-qr', '-fz'],
      ['a.tar', 'tar', '-cf'],
      ['pax.tar', 'tar', '--format=pax', '-cf'],
      ['a.tar.gz', 'tar', '-czf'],
      ['A.TGZ', 'tar', '-czf'],
      ['download.bin', 'tar', '-czf'],
    ])('gives the folder itself as %s', async (name, program, ...flags) => {
      const root = tempFolder(below('job', { ...LOGDIR, 'model.ckpt': randomBytes(1_500_000) }));
      execFileSync(program, [...flags, name, './job'], { cwd: root });
      for (const source of [nodeSource(path.join(root, name)), drop({ [name]: readFileSync(path.join(root, name)) })]) {
        expect(await readSource(source)).toEqual(LOGDIR);
        expect(source.name).toBe('job');
      }
    });

    it('keeps hard links, and names a password', async () => {
      const root = tempFolder(ONE);
      linkSync(path.join(root, EVENTS), path.join(root, `${EVENTS}.2`));
      execFileSync('tar', ['-cf', 'a.tar', EVENTS, `${EVENTS}.2`], { cwd: root });
      expect(Object.values(await readSource(nodeSource(path.join(root, 'a.tar'))))).toEqual([ONE[EVENTS], ONE[EVENTS]]);
      execFileSync('zip', ['-qP', 'word', 'a.zip', EVENTS], { cwd: root });
      expect((await failureFrom(() => nodeSource(path.join(root, 'a.zip')).list(NEVER))).cause).toContain('password');
    });
  },
);

describe('paths', () => {
  it('are the same from macOS and from Windows', async () => {
    const rename = (change: (name: string) => string) =>
      Object.fromEntries(Object.entries(below('job', LOGDIR)).map(([name, bytes]) => [change(name), bytes]));
    const mac = {
      ...rename((name) => name.normalize('NFD')),
      [`__MACOSX/job/._${EVENTS}`]: Buffer.from('x'),
      '.DS_Store': Buffer.from('x'),
    };
    expect(await readSource(drop({ 'a.zip': zipOf(mac) }))).toEqual(LOGDIR);
    expect(await readSource(drop({ 'a.zip': zipOf(rename((name) => name.replaceAll('/', '\\'))) }))).toEqual(LOGDIR);
  });

  it.each([
    ['gpu_0', 'gpu_0/'],
    ['lora_rank_8', ''],
    ['job-gpu8/rank_0', 'rank_0/'],
    ['../../up', ''],
  ])('lose the top folder of %s unless it holds the rank', async (folder, kept) => {
    expect(Object.keys(await readSource(drop({ 'a.zip': zipOf(below(folder, ONE)) })))).toEqual([kept + EVENTS]);
  });

  it('keep a run folder that has other files beside it', async () => {
    const source = drop({ 'job.zip': zipOf({ ...below('train', ONE), 'config.yaml': Buffer.from('a') }) });
    expect(await readSource(source)).toEqual(below('train', ONE));
    expect(source.name).toBe('job');
  });

  it("start with the archive's own inside a folder, and an unpacked twin counts once", async () => {
    const files = {
      'a/x.zip': zipOf(below('tb', ONE)),
      'a/y.tar': await tarOf(below('y', ONE)),
      'z.zip': zipOf(ONE),
      ...below('z', ONE),
    };
    expect(await readSource(drop(files, false))).toEqual({
      ...below('a/x/tb', ONE),
      ...below('a/y', ONE),
      ...below('z', ONE),
    });
  });

  it('go on through archives inside archives', async () => {
    const inner = { [`job/${EVENTS}.gz`]: gzipSync(ONE[EVENTS]), 'job/old.zip': zipOf(ONE) };
    expect(await readSource(drop({ 'a.tar': await tarOf(inner) }))).toEqual({
      [`${EVENTS}.gz`]: ONE[EVENTS],
      ...below('old', ONE),
    });
  });
});

it('reads gzip members joined end to end, and a .gz that a host has already unpacked', async () => {
  const bytes = eventBytes(5000);
  const joined = Buffer.concat([gzipSync(bytes.subarray(0, 999)), gzipSync(bytes.subarray(999))]);
  const files = await readSource(drop({ [`a/${EVENTS}.GZ`]: joined, [`b/${EVENTS}.gz`]: bytes, 'run.gz': joined }));
  expect(Object.values(files).map((file) => file.equals(bytes))).toEqual([true, true, true]);
});

it('opens an archive again only once it has changed', async () => {
  const root = tempFolder({ 'a.zip': zipOf(ONE) });
  const source = nodeSource(root);
  const location = async () => (await source.list(NEVER)).files[0].location;
  expect(await location()).toBe(await location());
  writeFileSync(path.join(root, 'a.zip'), zipOf({ [EVENTS]: eventBytes(9) }));
  expect(await readSource(source)).toEqual({ [`a/${EVENTS}`]: eventBytes(9) });
});

describe('damage', () => {
  const files = { [`a/${EVENTS}`]: eventBytes(50), [`b/${EVENTS}`]: eventBytes(5000) };

  it.each([
    ['a.zip', async () => zipOf(files)],
    ['stored.zip', async () => zipOf(files, 0)],
    ['a.tar', () => tarOf(files)],
    ['a.tgz', async () => gzipSync(await tarOf(files))],
  ])('costs a cut %s only its lost part', async (name, make) => {
    const whole = await make();
    const source = drop({ [name]: whole.subarray(0, whole.length / 2) });
    const read = await readSource(source, { allowFailures: true });
    const part = read[`b/${EVENTS}`];
    expect(read[`a/${EVENTS}`]).toEqual(files[`a/${EVENTS}`]);
    expect(part.length).toBeGreaterThan(files[`b/${EVENTS}`].length / 3);
    expect(part.equals(files[`b/${EVENTS}`].subarray(0, part.length))).toBe(true);
    expect((await source.list(NEVER)).failures).toMatchObject([{ path: name, failure: { kind: 'bad-archive' } }]);
  });

  it('is not hidden by a whole zip inside a cut one', async () => {
    const whole = zipOf(
      { ...ONE, 'model.pt': zipOf({ 'data.pkl': Buffer.from('weights') }), 'z.txt': Buffer.alloc(999) },
      0,
    );
    expect(await readSource(drop({ 'a.zip': whole.subarray(0, -900) }), { allowFailures: true })).toEqual(ONE);
  });

  it('in one archive leaves the files beside it', async () => {
    const listing = await drop(
      { ...ONE, 'a.zip': Buffer.from('version https://git-lfs.github.com/spec/v1') },
      false,
    ).list(NEVER);
    expect(listing).toMatchObject({
      files: [{ path: EVENTS }],
      failures: [{ failure: { cause: expect.stringContaining('LFS') } }],
    });
  });
});

describe('the limit on growth', () => {
  const zeros = Buffer.alloc(2 ** 24);
  const endlessGzip = Buffer.concat(Array(256).fill(gzipSync(zeros)));
  function endlessZip() {
    const parts: Uint8Array[] = [];
    const zip = new Zip((_, part) => parts.push(part));
    const member: ZipInputFile = { filename: EVENTS, compression: 8, size: 18 * zeros.length, crc: 0 };
    zip.add(member);
    const [block, last] = [deflateRawSync(zeros, { finishFlush: constants.Z_FULL_FLUSH }), deflateRawSync(zeros)];
    member.ondata(null, Buffer.concat([...Array(17).fill(block), last]), true);
    zip.end();
    return Buffer.concat(parts);
  }

  it.each([
    [`${EVENTS}.gz`, () => endlessGzip],
    ['a.tar.gz', () => endlessGzip],
    ['a.zip', endlessZip],
  ])('refuses %s by name', async (name, make) => {
    const failure = await failureFrom(() => readSource(drop({ [name]: make() })));
    expect(failure).toMatchObject({
      kind: 'limit',
      cause: expect.stringContaining(`${name} is past the limit on an archive's growth`),
    });
  });
});
