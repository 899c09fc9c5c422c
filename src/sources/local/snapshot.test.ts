import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { openBytes } from '../open-bytes';
import { eventBytes, EVENTS, failureFrom, type Files, NEVER, snapshotBlocks } from '../testing/logdirs';
import { readSnapshot, writeSnapshot } from './snapshot';

vi.mock('../../format/limits', async (original) => ({ LIMITS: { ...(await original()).LIMITS, snapshotBytes: 8e6 } }));

const TEMPLATE = '<script>"<!--rankboard-snapshot-->"</script><body><!--rankboard-snapshot--></body>';
const VERSION_1 = snapshotBlocks(readFileSync('src/sources/testing/formats/snapshot-v1.txt', 'utf8'));

async function write(files: Files, name = 'job', view = '') {
  const entries = Object.entries(files).map(([path, bytes]) => ({
    path,
    location: { kind: 'blob', blob: new Blob([bytes]) },
  }));
  const chunks = [];
  for await (const chunk of writeSnapshot(TEMPLATE, [{ name, files: entries }], view, openBytes, NEVER))
    chunks.push(chunk);
  return Buffer.concat(chunks).toString();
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
  const large = randomBytes(2 ** 22 + 9);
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
  expect(await failureFrom(() => write({ [EVENTS]: randomBytes(7e6) }))).toMatchObject({ kind: 'limit' });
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
