import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { writeIndex } from '../../src/cli/write-index';
import { bytesOf, joinBytes } from '../../src/format/bytes';
import { floatTensor, scalarValue, summaryRecord, tensorValue, versionRecord } from '../../src/format/encode/events';
import { histogramValue, hparamsValues, imageValue, textValue } from '../../src/format/encode/kinds';
import { anyDamage, damaged } from '../../src/format/testing/damage';
import { markerRecord, span, START_TIME } from '../../src/format/testing/write-log';
import { corpusCases } from '../support/corpus';
import { scratchFolders } from '../support/scratch';
import { answersOf, freshAnswersOf, opened } from './answers';

const folder = scratchFolders();
beforeAll(() => void vi.spyOn(process.stderr, 'write').mockReturnValue(true));

async function indexInShares(dir: string, shares: number, maxMemory?: number) {
  for (let index = 0; index < shares; index++) await writeIndex(dir, { shard: { index, count: shares }, maxMemory });
  await writeIndex(dir, { maxMemory });
}

it.each(corpusCases().map((each, at) => ({ ...each, at })))(
  '$name gives the same from a cache and from an index',
  async ({ dir: original, at }) => {
    const [dir, cache] = [path.join(folder(), 'logs'), folder()];
    cpSync(original, dir, { recursive: true });
    const budget = [2000, 300_000, undefined][at % 3];
    const fresh = await freshAnswersOf(dir);
    await (await opened(dir, { cache, budget })).close();
    const cached = await opened(dir, { cache, budget });
    expect(await answersOf(cached).finally(cached.close)).toEqual(fresh);
    if (fresh.failure) return;

    await indexInShares(dir, at % 4, budget);
    const indexed = await opened(dir);
    expect(await answersOf(indexed).finally(indexed.close)).toEqual(fresh);
    expect([...cached.notices, ...indexed.notices]).toEqual([]);
  },
);

const STYLES = ['plain', 'tensors', 'borrows', 'trial', 'diverges', 'rolls-back', 'marks', 'media'] as const;

/** Two editions of a log differ in one value in the middle, so they have the same size and the same first and last bytes. */
function logOf(style: (typeof STYLES)[number], steps: number, delay: number, edition: number): Uint8Array {
  const records = span(0, steps).map((index) => {
    const step = style === 'rolls-back' && index > steps / 2 ? index - (steps >> 2) : index;
    const loss = index === steps >> 1 ? 1 + edition : style === 'diverges' && index > steps / 2 ? NaN : 1 / (1 + index);
    const plugin = style === 'tensors' && index === 0 ? 'scalars' : undefined;
    const values =
      style === 'tensors' || style === 'borrows'
        ? [tensorValue('loss', plugin, floatTensor(loss))]
        : [scalarValue('loss', loss)];
    if (style !== 'trial' && index % 3 === 1) values.push(scalarValue('lr', -0));
    if (style === 'media' && index % 4 === 0)
      values.push(
        imageValue('image', { width: 1 + (index % 3), height: 2 }, bytesOf(`pixels ${index}`)),
        histogramValue('weights', [index, 2, 3]),
        textValue('note', `at ${index}`),
      );
    return summaryRecord(START_TIME + delay + 1.37 * index, step, values);
  });
  const hparams =
    style === 'trial' ? [summaryRecord(START_TIME + delay, 0, hparamsValues([['lr', NaN]], ['loss'], 0))] : [];
  if (style === 'marks') {
    records.splice(steps >> 1, 0, markerRecord(steps >> 2, START_TIME + delay + 1.37 * (steps >> 1) - 0.5));
    records.unshift(markerRecord(6, START_TIME + delay));
  }
  return joinBytes([versionRecord(START_TIME), ...hparams, ...records]);
}

const PATHS = [
  ['gpu_0/tfevents', 'gpu_1/tfevents', 'gpu_2/tfevents.gz'],
  ['run/tfevents.1', 'run/tfevents.2', 'run/loss_train/tfevents'],
  ['tfevents', 'tfevents (1)', 'trial/tfevents'],
];
const anyWriter = fc.record({
  style: fc.constantFrom(...STYLES),
  steps: fc.constantFrom(1, 12, 90),
  delay: fc.constantFrom(0, 0, 500),
  damages: fc.oneof({ weight: 4, arbitrary: fc.constant([]) }, fc.array(anyDamage, { maxLength: 1 })),
});
const anyBudget = fc.constantFrom(1000, 20_000, undefined);
const anyTurn = fc.record({
  bytes: fc.constantFrom(0, 45, 700, 1e6),
  mishap: fc.constantFrom(
    undefined,
    undefined,
    'renamed-over',
    'rewritten',
    'shortened',
    'touched',
    'deleted',
    'damaged-segment',
    'cut-segment',
    'lost-segment',
  ),
  victim: fc.nat(1000),
  then: fc.oneof(
    fc.record({ shares: fc.nat(3), budget: anyBudget }),
    fc.record({
      starts: fc.constant(true),
      budget: anyBudget,
      filter: fc.constantFrom({}, {}, { tags: 'loss' }, { excludeTags: 'loss' }, { runs: '1|run' }),
    }),
  ),
});

function spoil(folders: string[], mishap: string, victim: number) {
  const files = folders
    .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => path.join(dir, name)))
    .filter((file) => /(segment|summaries)$/.test(file) && statSync(file).size > 0)
    .sort((a, b) => statSync(a).size - statSync(b).size);
  const file = files[victim % files.length];
  if (!file) return;
  const bytes = readFileSync(file);
  bytes[victim % bytes.length] ^= 4;
  if (mishap === 'lost-segment') rmSync(file);
  else writeFileSync(file, mishap === 'cut-segment' ? bytes.subarray(0, victim % bytes.length) : bytes);
}

it('a load from segments equals a load from the event files, whatever happened in between', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...PATHS),
    fc.array(anyWriter, { minLength: 3, maxLength: 3 }),
    fc.array(anyTurn, { minLength: 2, maxLength: 5, size: 'max' }),
    async (paths, writers, turns) => {
      const [dir, cache] = [folder(), folder()];
      const logs = paths.map((name, at) => ({
        file: path.join(dir, name),
        writer: writers[at],
        edition: 0,
        written: 0,
        isDeleted: false,
      }));
      const wholeOf = ({ writer: { style, steps, delay, damages }, edition }) =>
        damaged(logOf(style, steps, delay, edition), damages);
      const contentOf = (log) =>
        (log.file.endsWith('.gz') ? gzipSync : (bytes) => bytes)(wholeOf(log).subarray(0, log.written));
      let clock = START_TIME;
      function write({ bytes, mishap, victim }) {
        for (const [at, log] of logs.entries()) {
          const own = at === victim % 3 ? mishap : undefined;
          mkdirSync(path.dirname(log.file), { recursive: true });
          if ((log.isDeleted ||= own === 'deleted' && at > 0)) {
            rmSync(log.file, { force: true });
            continue;
          }
          const before = log.written;
          // A file that is both changed in the middle and made longer in place is beyond what a listing can show.
          if (own === 'renamed-over' || own === 'rewritten') log.edition++;
          else if (own === 'shortened') log.written >>= 1;
          else log.written = Math.min(wholeOf(log).length, Math.max(before, 100) + bytes);
          if (own === 'renamed-over') {
            writeFileSync(`${dir}/new`, contentOf(log));
            renameSync(`${dir}/new`, log.file);
          } else if (own === 'rewritten' || log.file.endsWith('.gz') || before === 0)
            writeFileSync(log.file, contentOf(log));
          else if (own === 'shortened') truncateSync(log.file, log.written);
          else if (log.written > before) appendFileSync(log.file, wholeOf(log).subarray(before, log.written));
          if (own || log.written !== before) utimesSync(log.file, ++clock, clock);
        }
        if (mishap?.endsWith('segment')) spoil([dir, cache], mishap, victim);
      }

      for (const [at, turn] of turns.entries()) {
        write(turn);
        const { budget, filter } = turn.then as { budget?: number; filter?: object };
        // An edit is met by a load at once, before the file grows again.
        const isEdited = turn.mishap === 'renamed-over' || turn.mishap === 'rewritten';
        if ('shares' in turn.then) await indexInShares(dir, turn.then.shares, budget).catch(expectNothingToIndex);
        if ('shares' in turn.then && at < turns.length - 1 && !isEdited) continue;
        const logs = await opened(dir, { cache, budget, filter });
        expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir, filter));
        await logs.close();
      }
      rmSync(dir, { recursive: true });
    },
  );
  await fc.assert(property, { numRuns: fc.readConfigureGlobal().numRuns / 4, endOnFailure: true });
});

function expectNothingToIndex(error: Error) {
  expect(error.message).toMatch(/gzip|no event files/i);
}
