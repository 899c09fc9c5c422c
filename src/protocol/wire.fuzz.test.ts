import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeReply, encodeReply } from './wire';

/** Some are views into the middle of a larger buffer, and long enough to be sent in planes. */
const doubles = fc
  .tuple(fc.float64Array({ maxLength: 200, size: 'max' }), fc.nat(3))
  .map(([array, skipped]) => array.subarray(skipped));
// CBOR writes -0 as the integer 0, which no chart can tell from it.
const number = fc.double().filter((value) => !Object.is(value, -0));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(number, fc.maxSafeInteger(), fc.string({ unit: 'grapheme' }), fc.boolean(), fc.constant(null)),
    doubles,
    fc.float32Array(),
    fc.int32Array(),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(fc.stringMatching(/^[a-z]{1,6}$/), tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

const chart = (vertices) => ({ key: 'k', vertices, lines: [], areas: [], marks: [], heatmaps: [] });

it('a reply comes back as it was sent, with NaN, infinities and typed arrays', () => {
  fc.assert(
    fc.property(value, fc.nat(7), (data, offset) => {
      const sent = encodeReply([{ data }]);
      // A body need not begin at an aligned address.
      const received = new Uint8Array(offset + sent.length).subarray(offset);
      received.set(sent);
      expect(decodeReply('fileRows', received)).toStrictEqual([{ data }]);
    }),
  );
});

it('a reply that is cut short is never taken for one', () => {
  fc.assert(
    fc.property(doubles, fc.nat(), (vertices, cut) => {
      const bytes = encodeReply(chart(vertices));
      expect(() => decodeReply('chart', bytes.slice(0, cut % bytes.length))).toThrow();
    }),
  );
});

it('other bytes are never taken for one', () => {
  fc.assert(fc.property(fc.uint8Array(), (bytes) => void expect(() => decodeReply('chart', bytes)).toThrow()));
  for (const text of ['<!doctype html><title>Sign in</title>', '{"epoch":"x"}'])
    expect(() => decodeReply('ping', Buffer.from(text))).toThrow();
  expect(() => decodeReply('changes', encodeReply({ epoch: 'a reply to another query' }))).toThrow();
});

it('logged numbers are packed smaller than as they lie in memory', () => {
  const vertices = Float64Array.from({ length: 4000 }, (_, at) => (at % 2 ? Math.fround(2 + Math.sin(at * at)) : at));
  expect(gzipSync(encodeReply(chart(vertices))).length).toBeLessThan(0.8 * gzipSync(vertices).length);
});
