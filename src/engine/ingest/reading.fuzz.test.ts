import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { floatTensor, scalarValue, summaryRecord, tensorValue } from '../../format/encode/events';
import { imageValue } from '../../format/encode/kinds';
import { anyDamage, damaged } from '../../format/testing/damage';
import { span } from '../../format/testing/write-log';
import { joinColumns } from '../../model/columns';
import { loaded, MemoryLogdir, openMemory } from '../testing/memory-logdir';
import { Directory } from './directory';
import { LogFile } from './log-file';
import { inThreadParser, ParserPool } from './parser-pool';

const picture = (bytes) => imageValue('image', { width: 1, height: 1 }, bytes);
const recordAt = (step, value) => summaryRecord(1000 + step, step, [value]);
/** Only the first tensor has metadata, so a read that starts later cannot tell the kind of the rest. */
const LOG = span(0, 24).map((step) =>
  recordAt(
    step,
    [
      tensorValue('tensor', step === 0 ? 'scalars' : undefined, floatTensor(step)),
      scalarValue('loss', step),
      step % 4 === 0 ? picture(new Uint8Array(300)) : scalarValue('lr', step),
    ][step % 3],
  ),
);
const anyFile = fc
  .tuple(fc.integer({ min: 1, max: LOG.length }), fc.array(anyDamage, { maxLength: 3 }))
  .map(([records, damages]) => damaged(joinBytes(LOG.slice(0, records)), damages));
const anyChunkSizes = fc.array(fc.integer({ min: 10, max: 900 }), { minLength: 1, maxLength: 3 });

function summaryOf({ contents, problems, bytesRead, state }) {
  const points = [...contents.scalars.keys()].map((tag) => [tag, joinColumns(contents.columnsOf(tag))]);
  return { points: new Map(points), items: contents.items, records: contents.records, problems, bytesRead, state };
}

const readWhole = async (bytes) => summaryOf((await loaded(new MemoryLogdir({ tfevents: bytes }))).files[0]);

it('reads a file split among parsers as it reads it whole, and goes on from its end', async () => {
  const pool = new ParserPool([inThreadParser(openMemory), inThreadParser(openMemory)]);
  const holdsALog = fc.constant(joinBytes([LOG[0], recordAt(99, picture(joinBytes(LOG))), LOG[1]]));
  const files = fc.oneof({ arbitrary: anyFile, weight: 9 }, holdsALog).filter(({ length }) => length > 8);
  await fc.assert(
    fc.asyncProperty(files, fc.integer({ min: 2, max: 8 }), anyChunkSizes, async (bytes, ranges, chunkSizes) => {
      const logdir = Object.assign(new MemoryLogdir({ tfevents: bytes }), { chunkSizes });
      const [entry] = (await logdir.list()).files;
      const [file, directory] = [new LogFile(entry), new Directory()];
      const onBatch = (_, batch) => directory.add(file, batch);
      const { signal } = new AbortController();
      const context = { pool, filter: {}, signal, onBatch, onEmptied() {}, onChange() {} };
      const whole = await readWhole(bytes);
      await file.update(entry, context, ranges);
      deepStrictEqual(summaryOf(file), whole);
      await file.update({ ...entry, size: undefined, version: 'later' }, context);
      deepStrictEqual(summaryOf(file), whole);
    }),
  );
});

it('ends with the points of the whole file, in whatever pieces it was written and followed', async () => {
  await fc.assert(
    fc.asyncProperty(anyFile, anyChunkSizes, fc.array(fc.nat(300)), async (bytes, chunkSizes, appends) => {
      const logdir = Object.assign(new MemoryLogdir(), { chunkSizes });
      const engine = await loaded(logdir);
      let at = 0;
      for (const length of [...appends, Infinity]) {
        logdir.append('tfevents', bytes.subarray(at, (at += length)));
        await engine.logdirs[0].sync('poll');
      }
      // What a stretch of damage is called can depend on how much followed it when it was first seen.
      const comparable = ({ problems, ...rest }) => ({
        ...rest,
        unread: problems.reduce((sum, each) => sum + each.unreadBytes, 0),
      });
      deepStrictEqual(comparable(summaryOf(engine.files[0])), comparable(await readWhole(bytes)));
    }),
  );
});
