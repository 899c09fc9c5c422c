import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { bytesOf, joinBytes } from '../bytes';
import { Event } from '../decode/proto';
import { floatTensor, scalarValue, summaryRecord, tensorValue } from '../encode/events';
import { histogramValue, imageValue } from '../encode/kinds';
import { LIMITS } from '../limits';
import { frameRecord } from '../records/records';
import { readLog } from '../testing/read-log';
import { varint } from '../testing/wire';

const fileOf = (values) => joinBytes(values.map((value, step) => summaryRecord(1000 + step, step, [value])));
const shape = (...sizes) => ({ dim: sizes.map((size) => ({ size })) });
const itemOf = (value) => readLog(fileOf([value])).log.items[0];

describe('scalars', () => {
  it.each([
    ['simple values', scalarValue],
    ['TensorFlow 2 tensors', (tag, value) => tensorValue(tag, 'scalars', floatTensor(value))],
    ['float lists', (tag, value) => tensorValue(tag, 'scalars', { dtype: 1, floatVal: [value] })],
    ['double lists', (tag, value) => tensorValue(tag, 'scalars', { dtype: 2, doubleVal: [value] })],
    ['values named by their node', (tag, value) => ({ nodeName: bytesOf(tag), simpleValue: value })],
  ])('as %s take the fast path after each tag’s first, in any order', (_, encode) => {
    const values = Array.from({ length: 300 }, (_, index) => encode(`tag${(index * index) % 5}`, index / 7));
    expect(readLog(fileOf(values)).fastPoints).toBe(300 - 3);
  });

  it.each([
    [{ dtype: 19, halfVal: [0x3e00] }, 1.5],
    [{ dtype: 19, halfVal: [0x8001] }, -(2 ** -24)],
    [{ dtype: 19, tensorContent: Uint8Array.of(0, 0xfc) }, -Infinity],
    [{ dtype: 14, halfVal: [0x3fc0] }, 1.5],
    [{ dtype: 2, doubleVal: [0.1] }, 0.1],
    [{ dtype: 3, intVal: [2 ** 24 + 1] }, 2 ** 24 + 1],
    [{ dtype: 6, tensorContent: Uint8Array.of(0xff) }, -1],
    [{ dtype: 9, int64Val: [-(2 ** 40)] }, -(2 ** 40)],
    [{ dtype: 10, boolVal: [true] }, 1],
    [{ dtype: 22, uint32Val: [2 ** 32 - 1] }, 2 ** 32 - 1],
    [{ dtype: 1, tensorShape: shape(1, 1), floatVal: [2] }, 2],
    [{ dtype: 1 }, 0],
  ])('read %j exactly', (tensor, value) => {
    expect(readLog(fileOf([tensorValue('a', 'scalars', tensor)])).log.points.get('a')).toEqual([[0, 1000, value]]);
  });

  it('that a filter leaves out cost no columns', () => {
    const file = fileOf(['a', 'b', 'a', 'b'].map(scalarValue));
    expect([...readLog(file, { wantsTag: (tag) => tag === 'b' }).log.points.keys()]).toEqual(['b']);
  });
});

it('does not fill a huge shape from a few bytes', () => {
  const tensor = { dtype: 2, tensorShape: shape(2 ** 40, 3), doubleVal: [1] };
  expect(itemOf(tensorValue('h', 'histograms', tensor)).what).toBe('histograms in an unknown form');
});

it('does not turn millions of tiny fields or elements into objects', () => {
  const emptyValues = Buffer.alloc(2 * LIMITS.recordFields + 2, Uint8Array.of(0x0a, 0));
  const event = joinBytes([Uint8Array.of(0x2a, ...varint(emptyValues.length)), emptyValues]);
  const { log } = readLog(joinBytes([frameRecord(event), fileOf([scalarValue('a', 1)])]));
  expect([log.problems[0].kind, log.points.size]).toEqual(['not-an-event', 1]);
  const tensor = { dtype: 4, tensorShape: shape(emptyValues.length), tensorContent: emptyValues };
  expect(itemOf(tensorValue('t', 'text', tensor)).what).toBe('text in an unknown form');
});

it('points at an image far larger than a chunk', () => {
  const file = fileOf([imageValue('i', { width: 1, height: 1 }, new Uint8Array(5e6).fill(7))]);
  const [{ byteOffset, byteLength }] = readLog(file, { chunkSizes: [2 ** 16] }).log.items[0].files;
  expect([byteOffset, byteLength]).toEqual([Buffer.from(file).indexOf('\x07'.repeat(20)), 5e6]);
});

it('closes the open ends of a histogram at its extremes', () => {
  const histo = { min: -0.5, max: 7, bucketLimit: [-1, 0, 1, Number.MAX_VALUE], bucket: [0, 2, 0, 3] };
  const { low, high, innerEdges, counts } = itemOf({ tag: bytesOf('h'), histo }).histogram;
  expect([low, ...innerEdges, high]).toEqual([-0.5, 0, 1, 7]);
  expect([...counts]).toEqual([2, 0, 3]);
});

it('keeps each histogram’s own buckets when a batch shares their edges', () => {
  const values = [[0, 8], [0, 1, 4], [0, 8, 8], [], [5]].map((data, index) =>
    histogramValue('h', data, index === 1 ? 4 : 8),
  );
  const plain = ({ histogram }) => [[...histogram.innerEdges], [...histogram.counts]];
  expect(readLog(fileOf(values)).log.items.map(plain)).toEqual(values.map(itemOf).map(plain));
});

it('needs protobufjs only for a tag’s first histogram, and for one of thousands of buckets', () => {
  const values = [8, 8, 300, 5000, 8].map((buckets) => histogramValue('h', [0, 1], buckets));
  const decode = vi.spyOn(Event, 'decode');
  onTestFinished(() => decode.mockRestore());
  expect(readLog(fileOf(values)).log.items.map(({ histogram }) => histogram.counts.length)).toEqual([
    8, 8, 300, 5000, 8,
  ]);
  expect(decode).toHaveBeenCalledTimes(2);
});

it('points at an image’s bytes in the file, however the stream is cut', () => {
  const picture = Uint8Array.from({ length: 200 }, (_, index) => index);
  const file = fileOf([scalarValue('a', 1), imageValue('i', { width: 1, height: 1 }, picture)]);
  for (const size of [1, 7, 100, 1000]) {
    const [{ byteOffset, byteLength }] = readLog(file, { chunkSizes: [size] }).log.items[0].files;
    expect(file.subarray(byteOffset, byteOffset + byteLength)).toEqual(picture);
  }
});
