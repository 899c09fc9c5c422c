import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { joinBytes } from '../bytes';
import { frameRecord } from '../records/records';
import { readLog } from '../testing/read-log';
import { double, doubleField, float, floatField, intField, nested, text } from '../testing/wire';

const SCALARS = nested(9, nested(1, nested(1, text('scalars'))));
const tensor = (dtype, ...fields) => nested(8, intField(1, dtype), ...fields);
const whole = (value) => value | 0;

/** Each gives a value's fields, and the number that they hold. */
const ENCODINGS = [
  (tag, v) => [[nested(1, tag), floatField(2, v)], Math.fround(v)],
  (tag, v) => [[nested(1, tag), floatField(2, v), SCALARS], Math.fround(v)],
  (tag, v) => [[floatField(2, v), nested(1, tag)], Math.fround(v)],
  (tag, v) => [[floatField(2, v), nested(7, tag)], Math.fround(v)],
  (tag, v) => [[nested(1, tag), floatField(2, 7), floatField(2, v)], Math.fround(v)],
  (tag, v) => [[nested(1, tag), floatField(2, v), floatField(30, 7)], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(1, nested(2), nested(4, float(v))), SCALARS], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(1, nested(2), nested(4, float(v)))], Math.fround(v)],
  (tag, v) => [[SCALARS, tensor(1, nested(5, float(v))), nested(1, tag)], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(1, floatField(5, v)), SCALARS], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(1, nested(2, nested(2, intField(1, 1))), floatField(5, v))], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(1, nested(4, float(v)), floatField(5, 7))], Math.fround(v)],
  (tag, v) => [[nested(1, tag), tensor(2, nested(4, double(v))), SCALARS], v],
  (tag, v) => [[nested(1, tag), tensor(2, nested(6, double(v))), SCALARS], v],
  (tag, v) => [[nested(1, tag), tensor(2, doubleField(6, v))], v],
  (tag, v) => [[nested(1, tag), tensor(2, floatField(5, v)), SCALARS], 0],
  (tag, v) => [[nested(1, tag), tensor(3, nested(4, [...new Uint8Array(Int32Array.of(v).buffer)]))], whole(v)],
  (tag, v) => [[nested(1, tag), tensor(9, intField(10, whole(v))), SCALARS], whole(v)],
  (tag, v) => [[nested(1, tag), tensor(10, intField(11, Number(v > 0))), SCALARS], Number(v > 0)],
];

const anyTag = fc.oneof(
  fc.constantFrom('a', 'b', 'loss', 'losr', '', '__proto__', 'é😀'),
  fc.constantFrom(119, 121, 126, 128, 300, 1030).map((length) => 'x'.repeat(length)),
);
const anyStep = fc.oneof(
  fc.nat(300),
  fc.tuple(fc.nat(53), fc.constantFrom(-1, 0)).map(([bits, less]) => 2 ** bits + less),
  fc.maxSafeInteger(),
);
const anyEvent = fc.record({
  wallTime: fc.oneof(fc.constantFrom(0, 1.7e9), fc.double()),
  step: anyStep,
  stepBytes: fc.constantFrom(1, 1, 1, 3, 8, 10),
  form: fc.constantFrom('usual', 'usual', 'usual', 'usual', 'step last', 'two summaries', 'unknown field'),
  values: fc.array(fc.tuple(fc.nat(3), fc.double()), { minLength: 1, maxLength: 3 }),
});
/** A few shapes of value, met again and again in any order, since only a repeated shape takes the fast path. */
const anyLog = fc.record({
  shapes: fc.array(fc.tuple(anyTag, fc.nat(ENCODINGS.length - 1)), { minLength: 1, maxLength: 4 }),
  events: fc.array(anyEvent, { minLength: 4, maxLength: 12 }),
});

function write({ shapes, events }) {
  const points = new Map();
  const payloads = events.map(({ wallTime, step, stepBytes, form, values }) => {
    const encoded = values.map(([shape, number]) => {
      const [tag, encoding] = shapes[shape % shapes.length];
      const [fields, value] = ENCODINGS[encoding](text(tag), number);
      points.set(tag, [...(points.get(tag) ?? []), [step, wallTime, value]]);
      return nested(1, ...fields);
    });
    const time = Object.is(wallTime, 0) ? [] : doubleField(1, wallTime);
    const stepField = step === 0 && stepBytes === 1 ? [] : intField(2, step, stepBytes);
    const summary = form === 'two summaries' ? encoded.flatMap((value) => nested(5, value)) : nested(5, ...encoded);
    const fields = form === 'step last' ? [time, summary, stepField] : [time, stepField, summary];
    return Uint8Array.from([...fields.flat(), ...(form === 'unknown field' ? intField(99, 1) : [])]);
  });
  return { payloads, points };
}

const fileOf = (payloads) => joinBytes(payloads.map(frameRecord));

it('reads the points that were written, with the fast path and without', () => {
  let fastPoints = 0;
  fc.assert(
    fc.property(anyLog, (log) => {
      const { payloads, points } = write(log);
      const [fast, plain] = [true, false].map((fastPath) => readLog(fileOf(payloads), { fastPath }));
      deepStrictEqual(plain.log.points, points);
      deepStrictEqual(fast.log, plain.log);
      deepStrictEqual(plain.fastPoints, 0);
      fastPoints += fast.fastPoints;
    }),
  );
  expect(fastPoints).toBeGreaterThan(0);
});

it('equals protobufjs on payloads that are altered under sound checksums', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x09, 0x0a, 0x0b, 0x0c, 0x10, 0x15, 0x2a, 0x42, 0x80, 0xff));
  const edits = fc.array(fc.tuple(fc.nat(11), fc.nat(60), fc.nat(2), fc.array(byte, { maxLength: 2 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(anyLog, edits, (log, changes) => {
      const { payloads } = write(log);
      const altered = changes.map(([which, at, removed, inserted]) =>
        Uint8Array.from([...payloads[which % payloads.length]].toSpliced(at, removed, ...inserted)),
      );
      const file = fileOf([...altered, ...payloads, ...altered]);
      deepStrictEqual(readLog(file).log, readLog(file, { fastPath: false }).log);
    }),
  );
});
