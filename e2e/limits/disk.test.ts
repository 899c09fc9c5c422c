import { createCipheriv } from 'node:crypto';
import { appendFileSync, linkSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { histogramValue } from '../../src/format/encode/kinds';
import { LIMITS } from '../../src/format/limits';
import { falseHeader } from '../../src/format/testing/damage';
import { scalarLog, span, valueLog } from '../../src/format/testing/write-log';
import { Budget } from '../../src/sources/archives/budget';
import { scratchFolders } from '../support/scratch';
import { capped } from './capped';
import { noteSkip } from '../support/tools';

const scratch = scratchFolders();
const EVENTS = 'events.out.tfevents.1.node0';

/** Hard links make a large logdir that takes no room. */
function logdirOf(bytes, dirs = ['.']) {
  const [root, original] = [scratch(), path.join(scratch(), 'original')];
  writeFileSync(original, bytes);
  for (const dir of dirs) {
    mkdirSync(path.join(root, dir), { recursive: true });
    linkSync(original, path.join(root, dir, EVENTS));
  }
  return root;
}
const runs = (count) => span(0, count).map((run) => `run${run}`);

it('reports 200 MB of noise without holding it', async () => {
  const root = logdirOf('');
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
  for (let piece = 0; piece < 20; piece++) appendFileSync(path.join(root, EVENTS), noise.update(Buffer.alloc(1e7)));
  const { status, stdout } = await capped(100, ['inspect', root]);
  expect([status, stdout]).toEqual([1, expect.stringContaining(`${EVENTS}: Skipped 200 MB at offset 0`)]);
});

it.each([
  ['fits the limit but not the file', LIMITS.recordBytes, 0],
  ['fits the file but not the limit', LIMITS.recordBytes + 1, LIMITS.recordBytes + 100],
])('allocates nothing for a record whose length %s', async (_, claimed, following) => {
  const start = Buffer.concat([scalarLog([0]), falseHeader(claimed)]);
  const root = logdirOf(start);
  truncateSync(path.join(root, EVENTS), start.length + following);
  appendFileSync(path.join(root, EVENTS), scalarLog([1]));
  const { status, stdout } = await capped(100, ['inspect', root]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/2 scalar points.*limit of 512 MiB/s)]);
});

/** These two build their limit at full size, which is slow. Quick tests of both sit beside their source. */
const inCi = it.runIf(process.env.CI);
if (!process.env.CI) noteSkip('CI=true, for the two slowest tests of limits.');

inCi('refuses more than 100,000 event files (runs with CI=true)', async () => {
  const root = scratch();
  for (const batch of span(0, 4)) {
    const first = path.join(root, `tfevents.${batch}`);
    writeFileSync(first, '');
    for (const file of span(0, LIMITS.eventFiles / 4)) linkSync(first, `${first}.${file}`);
  }
  const { status, stderr } = await capped(800, ['inspect', root]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('limit of 100,000 event files')]);
});

it('reads 32 folders deep, and names what lies deeper', async () => {
  const root = logdirOf(scalarLog([0]), ['d/'.repeat(32), 'd/'.repeat(33)]);
  const { status, stdout } = await capped(100, ['inspect', root]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/1 scalar point\n.*limit of 32 nested folders/s)]);
});

inCi('stops at 2,000,000 series (runs with CI=true)', async () => {
  const log = summaryRecord(
    1,
    0,
    span(0, 10_000).map((tag) => scalarValue(`t${tag}`, 1)),
  );
  const { status, stderr } = await capped(1600, ['inspect', logdirOf(log, runs(1000))]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/limit of 2,000,000 series.*filter/)]);
});

it.each([
  ['scalars', () => scalarLog(span(0, 100_000))],
  ['small histograms', () => valueLog(span(0, 2000).map((step) => histogramValue('w', [0, step], 4)))],
])('stops gigabytes of %s at the memory limit', async (_, log) => {
  const { status, stderr } = await capped(400, ['inspect', logdirOf(log(), runs(2000)), '--max-memory', '100MB']);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/limit of 100 MB of data in memory.*filter.*--max-memory/),
  ]);
});

it('opens archives three deep, and names a fourth', async () => {
  const nest = (depth) =>
    zipSync({ [EVENTS]: scalarLog([0]), ...(depth > 1 && { [`${depth}.zip`]: nest(depth - 1) }) });
  const archive = path.join(scratch(), 'logs.zip');
  writeFileSync(archive, nest(4));
  const { status, stdout } = await capped(100, ['inspect', archive]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/3 scalar points.*2\.zip: .*limit of 3 archives/s)]);
});

it('keeps at most 3 GiB of one archive', () => {
  const budget = new Budget('logs.zip');
  budget.kept(3 * 2 ** 30);
  expect(() => budget.kept(1)).toThrow(/logs.zip.*limit on data held in memory/);
});
