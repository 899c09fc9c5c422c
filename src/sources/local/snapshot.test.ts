import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { openBytes } from '../open-bytes';
import { SourceError } from '../source';
import { eventBytes, EVENTS, failureFrom, type Files, NEVER, snapshotBlocks } from '../testing/logdirs';
import { packSnapshot } from './pack-snapshot';
import { leftOutOf, readSnapshot } from './snapshot';

vi.mock('../../format/limits', async (original) => ({ LIMITS: { ...(await original()).LIMITS, snapshotBytes: 8e6 } }));

const TEMPLATE = '<script>"<!--rankboard-snapshot-->"</script><body><!--rankboard-snapshot--></body>';
const VERSION_1 = snapshotBlocks(readFileSync('src/sources/testing/formats/snapshot-v1.txt', 'utf8'));

const logOf = (rest: Buffer) => Buffer.concat([eventBytes(1), rest]);
const entryOf = (path: string, bytes: Buffer) => ({
  path,
  size: bytes.length,
  location: { kind: 'blob', blob: new Blob([bytes]) },
});

async function pack(files, { view = '', ...logdir } = {}, open = openBytes) {
  const { chunks } = await packSnapshot(TEMPLATE, [{ name: 'job', files, ...logdir }], view, open, NEVER);
  return Buffer.concat(chunks).toString();
}

function write(files: Files, name = 'job', view = '') {
  const entries = Object.entries(files).map(([path, bytes]) => entryOf(path, bytes));
  return pack(entries, { name, view });
}

async function read(blocks: string[]) {
  const { logdirs, ...rest } = (await readSnapshot(blocks))!;
  const files: Files = {};
  for (const { path, file } of logdirs[0].files) files[path] = Buffer.from(await file.arrayBuffer());
  return { ...rest, name: logdirs[0].name, files };
}

it('still reads version 1', async () => {
  const files = { [`gpu_0/${EVENTS}`]: eventBytes(3, 0), [`gpu_1/${EVENTS}`]: eventBytes(3, 1) };
  expect(await read(VERSION_1)).toEqual({ name: 'job', view: '?tags=loss#view', isWhole: true, files });
});

it('gives back files of any length, under names that are known as event files', async () => {
  const large = logOf(randomBytes(2 ** 22));
  const { files } = await read(snapshotBlocks(await write({ 'a/run.bin': large, [EVENTS]: Buffer.alloc(0) })));
  expect(files['a/tfevents.run.bin'].equals(large)).toBe(true);
  expect(files[EVENTS]).toHaveLength(0);
});

it("keeps names as text, and leaves the page's code alone", async () => {
  const text = '</script><!--<script>$&';
  const html = await write({ [`${text}/${EVENTS}`]: eventBytes(1) }, text, text);
  expect(html).toMatch(/^<script>"<!--rankboard-snapshot-->"<\/script><body>.*<\/body>$/s);
  expect(snapshotBlocks(html).join('')).not.toContain('<');
  expect(await read(snapshotBlocks(html))).toMatchObject({ name: text, view: text });
});

it('refuses to pass the limit', async () => {
  expect(await failureFrom(() => write({ [EVENTS]: logOf(randomBytes(6.1e6)) }))).toMatchObject({ kind: 'limit' });
});

it('refuses what cannot fit from samples alone, and not what only looks large', async () => {
  const starts: number[] = [];
  const open = (location, range, signal) => {
    if (range.end === undefined) starts.push(range.start);
    return openBytes(location, range, signal);
  };
  const files = [entryOf(EVENTS, logOf(Buffer.alloc(1e7))), entryOf(`a/${EVENTS}`, logOf(randomBytes(15e6)))];
  expect((await failureFrom(() => pack(files, {}, open))).cause).toMatch(/would be about 2\d MB.*8.0 MB/);
  expect(starts).toEqual([]);
  expect(await read(snapshotBlocks(await pack(files.slice(0, 1))))).toMatchObject({ isWhole: true });
});

/** Reads as usual, but breaks off in `broken` past its first 5,000 bytes. */
const breakingIn = (broken, kind: string) => async (location, range, signal) => {
  if (location !== broken.location || range.end !== undefined) return openBytes(location, range, signal);
  async function* chunks() {
    yield* (await openBytes(location, { start: range.start, end: 5000 }, signal)).chunks;
    throw new SourceError({ kind, cause: 'It broke off in /home/ann.', cure: '' });
  }
  return { chunks: chunks(), isSeekable: true };
};

it.each([
  ['not-found', 'gone'],
  ['file-changed', 'changed'],
])('leaves out whole a file that turns out %s, and says so', async (kind, reason) => {
  const files = ['a', 'b', 'c'].map((run, first) => entryOf(`${run}/${EVENTS}`, eventBytes(300, first)));
  const html = await pack(files, {}, breakingIn(files[1], kind));
  const leftOut = { count: 1, files: [{ path: `b/${EVENTS}`, reason }] };
  expect(await read(snapshotBlocks(html))).toEqual({
    name: 'job',
    view: '',
    isWhole: true,
    leftOut,
    files: { [`a/${EVENTS}`]: eventBytes(300, 0), [`c/${EVENTS}`]: eventBytes(300, 2) },
  });
  expect(await leftOutOf(new Blob([html]))).toEqual(leftOut);
  expect(html).not.toContain('/home/ann');
  expect((await failureFrom(() => pack([files[1]], {}, breakingIn(files[1], kind)))).cause).toContain(`b/${EVENTS}`);
});

it('reads on in a file that grows while it is packed, but not in one that is replaced', async () => {
  const files = [entryOf(`a/${EVENTS}`, eventBytes(1)), entryOf(EVENTS, eventBytes(300))];
  const packedWith = async (now: Buffer) => {
    const html = await pack(files, { renew: async () => entryOf(EVENTS, now) }, breakingIn(files[1], 'file-changed'));
    return (await read(snapshotBlocks(html))).files[EVENTS];
  };
  expect(await packedWith(eventBytes(400))).toEqual(eventBytes(400));
  expect(await packedWith(eventBytes(400, 7))).toBeUndefined();
});

it('keeps what is sound of a cut or damaged file, and says that it is not whole', async () => {
  const cut = [...VERSION_1.slice(0, 2), VERSION_1[2].slice(0, 60)];
  const damaged = VERSION_1.with(2, VERSION_1[2].replace('H4sI', 'AAAA'));
  for (const blocks of [cut, damaged]) {
    expect(await read(blocks)).toMatchObject({ isWhole: false, files: { [`gpu_0/${EVENTS}`]: eventBytes(3, 0) } });
  }
});

it('names a newer version, and finds nothing in a page with no blocks', async () => {
  expect((await failureFrom(() => readSnapshot(['{"version":2}']))).cause).toContain('newer');
  expect(await readSnapshot([])).toBeUndefined();
});
