import fc from 'fast-check';
import { expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { floatTensor, scalarValue, summaryRecord, tensorValue, versionRecord } from '../../format/encode/events';
import { hparamsValues } from '../../format/encode/kinds';
import { span, START_TIME } from '../../format/testing/write-log';
import { scalarPartsOf, tagsOf } from '../../model/run';
import type { Engine } from '../engine';
import { FindingsSearch } from '../findings/search';
import { atOnce } from '../testing/charts';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';

interface Writer {
  dir: string;
  steps: number;
  /** Seconds after the others began. */
  delay: number;
  style: 'plain' | 'tensors' | 'trial' | 'diverges';
}

/** Two editions of a log differ in their first value alone, so they have the same size and the same last bytes. */
function recordsOf({ steps, delay, style }: Writer, edition: number): Uint8Array[] {
  const records = span(0, steps).map((step) => {
    const loss = step === 0 ? 1 + edition : style === 'diverges' && step > steps / 2 ? NaN : 1 / step;
    const values =
      style === 'tensors'
        ? [tensorValue('loss', step === 0 ? 'scalars' : undefined, floatTensor(loss))]
        : [scalarValue('loss', loss), ...(step > 0 && style !== 'trial' ? [scalarValue('lr', 0.5)] : [])];
    return summaryRecord(START_TIME + delay + step, step, values);
  });
  const hparams = style === 'trial' ? [summaryRecord(START_TIME + delay, 0, hparamsValues([['lr', 1]], [], 0))] : [];
  return [versionRecord(START_TIME), ...hparams, ...records];
}

const DIRS = [
  ['node0', 'node1', 'node2', 'node3'],
  ['gpu_0', 'gpu_1', 'gpu_2'],
  ['sweep', 'sweep/trial'],
  ['run', 'run/loss_train'],
  ['shared', 'shared', 'shared'],
  ['train_0', 'train_2'],
];
const anyWriterAt = (dir: string): fc.Arbitrary<Writer> =>
  fc.record({
    dir: fc.constant(dir),
    steps: fc.constantFrom(1, 3, 12, 120),
    delay: fc.constantFrom(0, 0.25, 0.5, 8),
    style: fc.constantFrom('plain', 'tensors', 'trial', 'diverges'),
  });
const anyJob = fc.constantFrom(...DIRS).chain((dirs) => fc.tuple(...dirs.map(anyWriterAt)));
/** What happens before one poll: every file grows by some bytes, and one may be renamed over or answer stale. */
const anyTurn = fc.record({
  bytes: fc.constantFrom(0, 7, 45, 60, 130, 3000),
  mishap: fc.constantFrom(undefined, undefined, 'renamed-over', 'stale-reply'),
  victim: fc.nat(3),
});

function pictureOf(engine: Engine, search = new FindingsSearch()) {
  const { runs, catalog } = engine.dataset;
  const points = runs.flatMap((run) =>
    tagsOf(run, 'scalar').map((tag) => {
      const pieces = scalarPartsOf(run, tag).flatMap((part) => part.pieces);
      const columns = ['step', 'wallTime', 'value'].map((name) => pieces.flatMap((piece) => [...piece[name]]).join());
      return [`${run.name} ${tag}`, columns];
    }),
  );
  const findings = atOnce(search.search(engine.dataset, { by: 'ranks' }, Date.now() / 1000));
  return { catalog, points: Object.fromEntries(points), findings };
}

it('following in any pieces equals a fresh load', async () => {
  const property = fc.asyncProperty(
    anyJob,
    fc.array(anyTurn, { maxLength: 12 }),
    fc.constantFrom(70, Infinity),
    async (writers, turns, lastPace) => {
      const logdir = new MemoryLogdir();
      const engine = await loaded(logdir);
      const logs = writers.map((writer) => ({ writer, edition: 0, whole: joinBytes(recordsOf(writer, 0)) }));
      const search = new FindingsSearch();
      let written = 0;
      async function take({ bytes, mishap, victim }) {
        for (const [index, log] of logs.entries()) {
          const path = `${log.writer.dir}/tfevents.1.box.${index}.0`;
          if (index === victim && mishap === 'renamed-over') {
            log.whole = joinBytes(recordsOf(log.writer, ++log.edition));
            logdir.files.set(path, log.whole.slice(0, written));
          }
          if (index === victim && mishap === 'stale-reply') logdir.answerStaleOnce(path);
          logdir.append(path, log.whole.subarray(written, written + bytes));
        }
        written += bytes;
        await engine.logdirs[0].sync('poll');
        // A client looks after every poll, so whatever the engine keeps from then must be kept true.
        pictureOf(engine, search);
      }
      for (const turn of turns) await take(turn);
      while (logs.some(({ whole }) => whole.length > written)) await take({ bytes: Math.min(1e6, lastPace) });
      await take({ bytes: 0 });
      await take({ bytes: 0 });

      const fresh = await loaded(new MemoryLogdir(Object.fromEntries(logdir.files)));
      expect(pictureOf(engine, search)).toEqual(pictureOf(fresh));
      // Each series may have a few crumbs that are not yet joined.
      expect(engine.heldBytes).toBeLessThan(2 * fresh.heldBytes + 5000 * logs.length);
      expect(engine.heldBytes).toBeGreaterThan(fresh.heldBytes / 2);
    },
  );
  await fc.assert(property);
});
