import { deepStrictEqual, ok } from 'node:assert';
import { serialize } from 'node:v8';
import fc from 'fast-check';
import { it } from 'vitest';
import { joinBytes } from '../bytes';
import { scalarValue, summaryRecord } from '../encode/events';
import { histogramValue, hparamsValues, imageListValue, imageValue, layoutValue, textValue } from '../encode/kinds';
import { anyDamage, damaged } from '../testing/damage';
import { readLog } from '../testing/read-log';
import { FRAME_BYTES, frameRecord, HEADER_BYTES } from './records';

const RECORDS = Array.from({ length: 16 }, (_, step) =>
  summaryRecord(1000 + step, step, [scalarValue(step % 5 === 4 ? 'x'.repeat(1100) : `tag${step % 3}`, step / 2)]),
);
const anyRecords = fc.subarray(RECORDS, { minLength: 1 });
const anyDamages = fc.array(anyDamage, { maxLength: 4 });
const anyChunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 2000 })), {
  minLength: 1,
});

it('reads every untouched record after any damage, invents no point, and accounts for every byte', () => {
  fc.assert(
    fc.property(anyRecords, anyDamages, (records, damages) => {
      const file = Buffer.from(damaged(joinBytes(records), damages));
      const whole = records.filter((record) => file.includes(record));
      const { points, problems } = readLog(file).log;
      const expected = whole.map((record) => RECORDS.indexOf(record)).map((step) => [step, 1000 + step, step / 2]);
      deepStrictEqual(
        [...points.values()].flat().sort((a, b) => a[0] - b[0]),
        expected,
      );
      const unread = problems.reduce((bytes, problem) => bytes + problem.unreadBytes, 0);
      deepStrictEqual(unread, file.length - joinBytes(whole).length);
    }),
  );
});

it('reads the same however the stream is cut into chunks', () => {
  fc.assert(
    fc.property(anyRecords, anyDamages, anyChunkSizes, (records, damages, chunkSizes) => {
      const file = damaged(joinBytes(records), damages);
      deepStrictEqual(readLog(file, { chunkSizes }).log, readLog(file).log);
    }),
  );
});

it('takes or reports any altered value of any kind, and holds memory in proportion', () => {
  const size = { width: 2, height: 2 };
  const charts = [{ title: 'c', kind: 'margin', series: [{ value: 'a', lower: 'b', upper: 'c' }] }];
  const payloads = [
    histogramValue('h', [1, 2, 3], 3),
    imageValue('i', size, Uint8Array.of(1, 2, 3)),
    imageListValue('j', size, [Uint8Array.of(1), Uint8Array.of(2)]),
    textValue('t', 'words'),
    layoutValue([{ title: 'l', closed: true, charts }]),
    ...hparamsValues([['lr', 0.1]], ['loss'], 1),
    ...['histograms', 'pr_curves', 'text', 'audio', 'scalars'].map((plugin) => ({
      tag: Buffer.from('n'),
      tensor: { dtype: 1, tensorShape: { dim: [{ size: 6 }, { size: 3 }] }, floatVal: [1, 2] },
      metadata: { pluginData: { pluginName: Buffer.from(plugin) } },
    })),
  ].map((value) => summaryRecord(1, 1, [value]).subarray(HEADER_BYTES, HEADER_BYTES - FRAME_BYTES));
  const edits = fc.array(fc.tuple(fc.nat(200), fc.nat(255)), { maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...payloads), edits, (payload, changes) => {
      const altered = payload.slice();
      for (const [at, byte] of changes) altered[at % altered.length] = byte;
      const file = frameRecord(altered);
      const { log, batches } = readLog(file);
      deepStrictEqual(log.records + log.problems.length, 1);
      ok(batches.every((batch) => serialize(batch).length < 64_000));
      const media = log.items.flatMap((item) => item.files ?? []);
      ok(media.every(({ byteOffset, byteLength }) => byteOffset >= 0 && byteOffset + byteLength <= file.length));
    }),
  );
});
