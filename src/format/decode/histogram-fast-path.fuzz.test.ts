import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { joinBytes } from '../bytes';
import { frameRecord } from '../records/records';
import { readLog } from '../testing/read-log';
import { double, doubleField, intField, nested, text } from '../testing/wire';

const anyNumber = fc.oneof(fc.constantFrom(0, -0, 1, 70_000, 2 ** 24 + 1, Number.MAX_VALUE, NaN), fc.double());
const anyEvent = fc.record({
  tag: fc.constantFrom('w', 'v', 'é😀', '', 'x'.repeat(130)),
  wallTime: fc.constantFrom(0, 1.7e9),
  step: fc.oneof(fc.nat(300), fc.constantFrom(2 ** 49 - 1, 2 ** 49, -1)),
  figures: fc.array(anyNumber, { minLength: 5, maxLength: 5 }),
  limits: fc.array(anyNumber, { maxLength: 20 }),
  buckets: fc.array(anyNumber, { maxLength: 20 }),
  form: fc.constantFrom('usual', 'usual', 'usual', 'usual', 'unpacked', 'buckets first', 'two values', 'metadata'),
});
const anyLog = fc.array(anyEvent, { minLength: 3, maxLength: 8 });

function payloadOf({ tag, wallTime, step, figures, limits, buckets, form }) {
  const unlessZero = (field, value) => (Object.is(value, 0) ? [] : doubleField(field, value));
  const lists = [limits, buckets].map((list, index) =>
    form === 'unpacked' ? list.flatMap((each) => doubleField(6 + index, each)) : nested(6 + index, ...list.map(double)),
  );
  const histogram = nested(
    5,
    ...figures.map((figure, index) => unlessZero(index + 1, figure)),
    ...(form === 'buckets first' ? lists.reverse() : lists),
  );
  const value = nested(1, nested(1, text(tag)), histogram, form === 'metadata' ? nested(9) : []);
  const summary = nested(5, value, form === 'two values' ? value : []);
  return Uint8Array.from([...unlessZero(1, wallTime), ...(step === 0 ? [] : intField(2, step)), ...summary]);
}

function checkAgainstProtobufjs(payloads, chunkSize) {
  const file = joinBytes(payloads.map(frameRecord));
  deepStrictEqual(readLog(file, { chunkSizes: [chunkSize] }).log, readLog(file, { fastPath: false }).log);
}

it('reads histograms as protobufjs does, however they are batched', () => {
  fc.assert(
    fc.property(anyLog, fc.integer({ min: 50, max: 3000 }), (events, chunkSize) =>
      checkAgainstProtobufjs([...events, ...events].map(payloadOf), chunkSize),
    ),
  );
});

it('equals protobufjs on histograms that are altered under sound checksums', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x08, 0x09, 0x0a, 0x10, 0x2a, 0x32, 0x3a, 0x80, 0xff));
  const edit = fc.tuple(fc.nat(7), fc.oneof(fc.nat(24), fc.nat(300)), fc.nat(2), fc.array(byte, { maxLength: 2 }));
  fc.assert(
    fc.property(anyLog, fc.array(edit, { minLength: 1 }), (events, edits) => {
      const payloads = events.map(payloadOf);
      const altered = edits.map(([which, at, removed, inserted]) =>
        Uint8Array.from([...payloads[which % payloads.length]].toSpliced(at, removed, ...inserted)),
      );
      checkAgainstProtobufjs([...payloads, ...altered], Infinity);
    }),
  );
});
