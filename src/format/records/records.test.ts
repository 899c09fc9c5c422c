import { expect, it, vi } from 'vitest';
import { bytesOf, joinBytes } from '../bytes';
import { scalarValue, summaryRecord } from '../encode/events';
import { LIMITS } from '../limits';
import { falseHeader } from '../testing/damage';
import { readLog } from '../testing/read-log';
import { describeProblem } from './problems';
import { diagnoseHead } from './diagnose-head';
import { frameRecord, RecordScanner } from './records';

const checksummed = vi.hoisted(() => ({ bytes: 0, most: Infinity }));
vi.mock('./crc32c', async (original) => {
  const { maskedCrc } = await original();
  return {
    maskedCrc(view, start, end) {
      if ((checksummed.bytes += end - start) > checksummed.most) throw new Error('Too much was checksummed');
      return maskedCrc(view, start, end);
    },
  };
});

const point = (step) => summaryRecord(1000, step, [scalarValue('loss', step)]);
const stepsIn = ({ points }) => points.get('loss').map(([step]) => step);
const flipped = (record, at) => record.map((byte, index) => (index === at ? byte ^ 1 : byte));
const SIZE = point(1).length;

it.each([
  ['bad-length-checksum', flipped(point(9), 0)],
  ['bad-length-checksum', new Uint8Array(4096)],
  ['bad-payload-checksum', flipped(point(9), 20)],
  ['bad-payload-checksum', point(9).subarray(0, 30)],
  ['impossible-length', falseHeader(2 ** 50)],
  ['impossible-length', falseHeader(LIMITS.recordBytes + 1)],
  ['impossible-length', falseHeader(5000)],
  ['not-an-event', frameRecord(Uint8Array.of(0xff, 0xff))],
])('reports %s with its place, and reads on (%#)', (kind, damage) => {
  const { log } = readLog(joinBytes([point(1), damage, point(2)]));
  expect(stepsIn(log)).toEqual([1, 2]);
  expect(log.problems).toEqual([{ kind, byteOffset: SIZE, unreadBytes: damage.length }]);
  expect(describeProblem(log.problems[0])).toContain(`at offset ${SIZE}`);
});

it('finds any record, an empty one too, after any number of zeros', () => {
  for (let zeros = 1; zeros < 50; zeros++) {
    for (const length of [0, 256]) {
      const { log } = readLog(joinBytes([new Uint8Array(zeros), frameRecord(new Uint8Array(length).fill(8))]));
      expect([log.records, log.problems[0].unreadBytes]).toEqual([1, zeros]);
    }
  }
});

it('calls a file that ends at any byte of a record cut short', () => {
  for (let length = 1; length < SIZE; length++) {
    const { log } = readLog(joinBytes([point(1), point(2).subarray(0, length)]));
    expect(log.problems).toEqual([{ kind: 'cut-short', byteOffset: SIZE, unreadBytes: length }]);
  }
});

it('allocates nothing for a length that it has not received', () => {
  const scanner = new RecordScanner({ record: () => true, problem() {} });
  const before = process.memoryUsage().arrayBuffers;
  scanner.push(falseHeader(LIMITS.recordBytes));
  scanner.push(new Uint8Array(1000));
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 20);
});

it('keeps the list of problems short, and its bytes exact', () => {
  const { log } = readLog(joinBytes(Array.from({ length: 3000 }, (_, step) => [point(step), bytesOf('junk')]).flat()));
  expect(stepsIn(log)).toHaveLength(3000);
  expect(log.problems.length).toBeLessThanOrEqual(1001);
  expect(log.problems.reduce((bytes, { unreadBytes }) => bytes + unreadBytes, 0)).toBe(12_000);
});

it('bounds the work that long false headers cost, and reads the records between them', () => {
  const header = falseHeader(500_000);
  const file = joinBytes(Array.from({ length: 20_000 }, (_, step) => [header, point(step)]).flat());
  checksummed.most = checksummed.bytes + 2 * LIMITS.recordBytes + 10 * file.length;
  expect(stepsIn(readLog(file, { chunkSizes: [2 ** 16] }).log)).toHaveLength(20_000);
  checksummed.most = Infinity;
});

it.each([
  ['empty-file', new Uint8Array(0)],
  ['gzip-data', Uint8Array.of(0x1f, 0x8b, 8)],
  ['lfs-pointer', bytesOf('version https://git-lfs.github.com/spec/v1\n')],
  ['html-page', bytesOf('\uFEFF\r\n<!DOCTYPE html>')],
  ['constant-checksum', joinBytes([point(1), point(2)].map((record) => record.fill(7, -4)))],
  [undefined, joinBytes([flipped(point(1), 20), flipped(point(2), 20)])],
  [undefined, new Uint8Array(100)],
])('knows %s by its first bytes', (kind, head) => {
  expect(diagnoseHead(head)).toBe(kind);
});
