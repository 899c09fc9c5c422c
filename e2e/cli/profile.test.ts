import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { decodeStored, encodeStored } from '../../src/engine/profile/stored-summaries';
import { joinBytes } from '../../src/format/bytes';
import { rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { scratchFolders } from '../support/scratch';
import { writeTraces } from '../support/traces';

const scratch = scratchFolders();
const SLOW = { steps: [50, 51, 52], slow: { rank: 2, dataUs: 160_000 } };
const jsonOf = async (...args: string[]) => JSON.parse((await rankboard(['profile', ...args, '--json'])).stdout);

/** Marks the stored summaries, so that an answer shows whether it came from them. */
function markStored(file: string): void {
  const stored = decodeStored(readFileSync(file));
  for (const { summary } of stored) summary.steps[0].durationUs = 1;
  writeFileSync(file, joinBytes(encodeStored(stored)));
}
const marksIn = ({ ranks }): boolean[] => ranks.map(({ steps }) => steps[0].durationUs === 1);

const KINDS = path.resolve(process.env.RANKBOARD_CORPUS ?? '.', '../cases/kinds');
const ANSWERED = existsSync(KINDS) ? readdirSync(KINDS).filter((name) => /^trace-.*\.answers\.json$/.test(name)) : [];
for (const name of ANSWERED) {
  it(`agrees with ${name}`, async () => {
    const { wholeTrace, slowRank } = JSON.parse(readFileSync(path.join(KINDS, name), 'utf8'));
    const json = await jsonOf(path.join(KINDS, name.replace('.answers.json', '')));
    expect([json.ranks, json.slowRank]).toEqual([wholeTrace.ranks, slowRank]);
  });
}

it('gives each cycle, and what is sound in cut traces', async () => {
  const dir = scratch();
  const files = writeTraces(dir, { gpu: 'cuda', operators: 400 });
  writeTraces(dir, { gpu: 'cuda', ...SLOW });
  for (const file of files.slice(0, 2)) truncateSync(file, readFileSync(file).length >> 1);
  writeFileSync(path.join(dir, 'page.pt.trace.json'), '<html>');
  const { status, stdout, stderr } = await rankboard(['profile', dir, '--json']);
  const { ranks, slowRank, cycles } = JSON.parse(stdout);
  expect([status, slowRank, cycles.map((cycle) => cycle.slowRank)]).toEqual([0, 2, [null, 2]]);
  expect(ranks[2].gpu).toEqual({ idleUs: 324_000, computeUs: 180_000, nonComputeUs: 30_000, overlapPercent: 0 });
  expect(cycles[0].ranks.map(({ steps }) => steps.length)).toEqual([2, 2, 3, 3]);
  expect(stderr.match(/json(\.gz)?: It is cut/g)).toHaveLength(2);
  expect(stderr).toContain('page.pt.trace.json: It holds no “traceEvents”');
  expect(await rankboard(['profile', DEMO])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no traces'),
  });
});

it('takes summaries from the cache until a trace changes', async () => {
  const [dir, cache] = [scratch(), scratch()];
  const files = writeTraces(dir, { ...SLOW, ranks: 2, operators: 7000 });
  await jsonOf(dir, '--cache', cache);
  markStored(path.join(cache, readdirSync(cache)[0], 'profiles'));
  writeFileSync(files[0], readFileSync(files[0]));
  expect(marksIn(await jsonOf(dir, '--cache', cache))).toEqual([false, true]);
});

it('takes summaries from an index that was made in shares, and passes over a damaged one', async () => {
  const dir = scratch();
  const files = writeTraces(dir, SLOW);
  const index = path.join(dir, 'rankboard-index');
  await rankboard(['index', dir, '--shard', '1/2']);
  markStored(path.join(index, '1-of-2.summaries.profiles'));
  expect((await rankboard(['index', dir])).stderr).toContain('4 traces');
  expect(readdirSync(index).sort()).toEqual(['profiles', 'summaries']);
  expect(marksIn(await jsonOf(dir))).toEqual([false, true, false, true]);

  markStored(path.join(index, 'profiles'));
  writeFileSync(files[0], readFileSync(files[0], 'utf8').replace('gloo', 'nccl'));
  expect(marksIn(await jsonOf(dir))).toEqual([false, true, true, true]);
  truncateSync(path.join(index, 'profiles'), 99);
  const { stdout, stderr } = await rankboard(['profile', dir]);
  expect(stderr).toContain('summaries of traces are damaged');
  expect(stdout).toContain('steps 50 to 52: Rank 2 is slow');
});
