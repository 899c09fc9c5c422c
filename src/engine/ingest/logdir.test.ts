import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { imageValue } from '../../format/encode/kinds';
import { scalarLog, span, valueLog } from '../../format/testing/write-log';
import { diskSource } from '../../sources/local/disk';
import { droppedSource } from '../../sources/local/dropped';
import { openNodeBytes } from '../../sources/local/open-node-bytes';
import { removeTempFolders, tempFolder } from '../../sources/testing/logdirs';
import { readMedia } from '../media-bytes';
import { memoryEngine, stepsOf } from '../testing/memory-logdir';
import { inThreadParser, ParserPool } from './parser-pool';

const STEPS = span(0, 20);
const LOG = scalarLog(STEPS);
const dropped = (path, bytes) => ({ path, file: new File([bytes], path) });

function opening(source, options = {}) {
  const pool = new ParserPool([inThreadParser(openNodeBytes)]);
  const engine = memoryEngine({ pool, openBytes: openNodeBytes, ...options });
  return { engine, loaded: engine.open(source).loaded };
}

async function loadFolder(files, options) {
  const { engine, loaded } = opening(diskSource(tempFolder(files)), options);
  await loaded;
  return engine;
}

afterAll(removeTempFolders);

describe('reading starts', () => {
  it('with the first file found, and reads none twice', async () => {
    const files = [dropped('a/tfevents', LOG), dropped('b/tfevents', LOG)];
    let finish;
    const list = (onFound) => (onFound([files[0]]), new Promise((resolve) => (finish = () => resolve(files))));
    const { engine, loaded } = opening(droppedSource({ name: 'drop', areLoose: false, list }));
    await vi.waitFor(() => expect(stepsOf(engine)).toEqual({ a: STEPS }), 60_000);
    finish();
    await loaded;
    expect(stepsOf(engine)).toEqual({ a: STEPS, b: STEPS });
  });

  it('before an archive beside the logs is opened, which the load then waits for', async () => {
    const archive = dropped('old.zip', zipSync({ tfevents: LOG }));
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const bytes = new Uint8Array(await archive.file.arrayBuffer());
    const held = (part) => new ReadableStream({ start: (out) => released.then(() => out.enqueue(part)) });
    archive.file.stream = () => held(bytes);
    const list = async () => [archive, dropped('a/tfevents', LOG)];
    const { engine, loaded } = opening(droppedSource({ name: 'drop', areLoose: false, list }));
    await vi.waitFor(() => expect(stepsOf(engine)).toEqual({ a: STEPS }), 60_000);
    expect(engine.status()[0].isLoading).toBe(true);
    release();
    await loaded;
    expect(stepsOf(engine)).toEqual({ a: STEPS, old: STEPS });
  });

  it('with a file that was unpacked in part, and ends with its longer twin in the archive', async () => {
    const engine = await loadFolder({ 'a/tfevents': scalarLog([0]), 'a.zip': zipSync({ tfevents: LOG }) });
    expect(stepsOf(engine)).toEqual({ a: STEPS });
  });
});

it('reads an image through a fresh file once the dropped one has grown, and asks for that only once', async () => {
  const picture = Uint8Array.from({ length: 1000 }, (_, index) => index);
  const log = valueLog([imageValue('image', { width: 1, height: 1 }, picture)]);
  const first = dropped('tfevents', log);
  const renew = vi.fn(async () => new File([log, LOG], 'tfevents'));
  const { engine, loaded } = opening(droppedSource({ name: 'job', areLoose: false, list: async () => [first], renew }));
  await loaded;
  // As a browser does, once the file on disk has changed.
  first.file.slice = () => new Blob();
  const [{ id, contents }] = engine.files;
  const handle = { ...contents.items.get('image').get('image')[0].files[0], fileId: id };
  expect([await readMedia(engine, handle), await readMedia(engine, handle)]).toEqual([picture, picture]);
  expect(renew).toHaveBeenCalledOnce();
});

describe('packed logs', () => {
  const picture = Uint8Array.from({ length: 300_000 }, (_, index) => index);
  const pictures = valueLog(span(0, 4).map(() => imageValue('image', { width: 1, height: 1 }, picture)));

  it('hold only their points when gzipped', async () => {
    const long = scalarLog(span(0, 5000));
    const [plain, packed] = [await loadFolder({ tfevents: long }), await loadFolder({ 'tfevents.gz': gzipSync(long) })];
    expect(Object.values(stepsOf(packed))).toEqual([span(0, 5000)]);
    expect(packed.heldBytes / plain.heldBytes).toBeCloseTo(1, 1);
  });

  it.each([
    ['tfevents.gz', gzipSync(pictures)],
    ['logs.zip', zipSync({ tfevents: pictures })],
  ])('show the images of %s, which count against the memory limit', async (name, bytes) => {
    const engine = await loadFolder({ [name]: bytes });
    const [{ id, contents }] = engine.files;
    const [ref] = contents.items.get('image').get('image')[3].files;
    expect(await readMedia(engine, { ...ref, fileId: id })).toEqual(picture);
    const limited = await loadFolder({ [name]: bytes }, { maxMemoryBytes: 1e6 });
    expect(limited.status()[0].failure.cause).toContain('of data in memory');
  });

  it('give back their memory once the archive is deleted and forgotten', async () => {
    const root = tempFolder({ 'logs.zip': zipSync({ tfevents: pictures }) });
    const { engine, loaded } = opening(diskSource(root));
    await loaded;
    rmSync(path.join(root, 'logs.zip'));
    await engine.logdirs[0].sync('poll');
    engine.logdirs[0].forgetGone();
    expect(engine.heldBytes).toBe(0);
  });

  it('give the sound start of a cut gzip, and say that it is cut', async () => {
    const packed = gzipSync(scalarLog(span(0, 5000)));
    const engine = await loadFolder({ 'a/tfevents.gz': packed.subarray(0, packed.length / 2) });
    const steps = stepsOf(engine).a;
    expect([steps, steps.length > 2000]).toEqual([span(0, steps.length), true]);
    expect(engine.files).toMatchObject([{ state: 'read', failure: { kind: 'bad-archive' } }]);
  });
});

it('waits for a logdir that does not exist, and outlives its deletion', async () => {
  const root = path.join(tempFolder(), 'logs');
  const { engine, loaded } = opening(diskSource(root));
  await loaded;
  const [logdir] = engine.logdirs;
  const startJob = (name, steps) => {
    mkdirSync(path.join(root, 'a'), { recursive: true });
    writeFileSync(path.join(root, 'a', name), scalarLog(steps));
    return logdir.sync('poll');
  };
  expect([logdir.failure.kind, engine.status()[0].canFollow]).toEqual(['not-found', true]);
  await startJob('tfevents.1', STEPS);
  expect([logdir.failure, stepsOf(engine)]).toEqual([undefined, { a: STEPS }]);
  rmSync(root, { recursive: true });
  await logdir.sync('poll');
  expect([engine.files[0].state, stepsOf(engine)]).toEqual(['gone', { a: STEPS }]);
  await startJob('tfevents.2', [0, 1]);
  expect(stepsOf(engine)).toEqual({ a: [0, 1] });
});
