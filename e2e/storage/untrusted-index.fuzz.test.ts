import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { writeIndex } from '../../src/cli/write-index';
import { bytesOf, joinBytes, textOf } from '../../src/format/bytes';
import type { Item } from '../../src/format/columns/batch';
import { bytesIn, checksumOf, DamageError, joinParts, splitParts } from '../../src/segments/encoding';
import { decodeItems } from '../../src/segments/item-block';
import type { Segment } from '../../src/segments/pieces';
import { LostSegmentError, SegmentReader } from '../../src/segments/segment-reader';
import { decodeSummaries, encodeSummaries } from '../../src/segments/summaries-file';
import { fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';
import { answersOf, freshAnswersOf, opened } from './answers';
import { SERIES_KINDS } from '../../src/format/decode/summary';

// Whoever writes an index can write its checksums too, so these changes come with checksums that hold.

const folder = scratchFolders();
const dir = path.join(folder(), 'logs');
const indexFile = (name: string) => path.join(dir, 'rankboard-index', name);
let summaries: Uint8Array;
let segment: Uint8Array;

beforeAll(async () => {
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  cpSync(fixture('written/torch-every-kind'), dir, { recursive: true });
  await writeIndex(dir, {});
  [summaries, segment] = ['summaries', readdirSync(indexFile('')).find((name) => name.endsWith('.segment'))].map(
    (name) => new Uint8Array(readFileSync(indexFile(name))),
  );
});

const decode = (bytes: Uint8Array) =>
  decodeSummaries(bytes, (name, size) => ({ name, bytes: size, location: { kind: 'url', url: name } }) as Segment);
const sealed = (body: Uint8Array) =>
  joinBytes([summaries.subarray(0, 8), bytesIn(Uint32Array.of(checksumOf(body))), body]);

const ODD_NUMBERS = [0, -1, 0.5, 3, 2 ** 18, 2 ** 18 + 1, 2 ** 31, 2 ** 32, 2 ** 53, 1e300];
const anyEdit = fc.record({
  place: fc.noBias(fc.nat(99_999)),
  byte: fc.nat(255),
  number: fc.constantFrom(...ODD_NUMBERS),
  how: fc.nat(3),
});

/** Changes one value of JSON, and some bytes of anything else. */
function edited(bytes: Uint8Array, { place, byte, number, how }): Uint8Array {
  if (/^(\{"|\[\{)/.test(textOf(bytes.subarray(0, 2)))) {
    const text = textOf(bytes);
    const values = [...text.matchAll(/(?<=[:,[])(-?\d[\d.e+-]*|"[^"]*"(?!:)|\[\])/g)];
    const { 0: old, index } = values[place % values.length];
    return bytesOf(
      text.slice(0, index) + [`${number}`, `${number}`, 'null', '"x"'][how] + text.slice(index + old.length),
    );
  }
  const at = Math.floor((place / 100_000) * bytes.length);
  const inserted = [
    Uint8Array.of(byte),
    bytesIn(Float64Array.of(number)),
    bytesIn(Uint32Array.of(number)),
    new Uint8Array(0),
  ][how];
  return joinBytes([bytes.subarray(0, at), inserted, bytes.subarray(at + Math.max(1, inserted.length))]);
}

const anySummaries = fc.array(fc.tuple(fc.nat(3), anyEdit), { minLength: 1, maxLength: 2 }).map((edits) => {
  const parts = splitParts(summaries.subarray(12), 4);
  for (const [part, edit] of edits) parts[part] = edited(parts[part], edit);
  return sealed(joinParts(parts));
});

it('writes what it has read so that it reads the same', () => {
  const { files, findings } = decode(summaries);
  expect(new Set(files.flatMap(({ pieces }) => pieces.map(({ kind }) => kind)))).toEqual(new Set(SERIES_KINDS));
  expect(decode(encodeSummaries(files, findings))).toEqual(decode(summaries));
});

it('refuses any summaries, or unpacks them to no more than their bytes can vouch for', async () => {
  const open = async (_, { start, end }) => ({
    chunks: ReadableStream.from([segment.subarray(start, end)]),
    isSeekable: true,
  });
  await fc.assert(
    fc.asyncProperty(anySummaries, async (bytes) => {
      try {
        const read = await new SegmentReader(open, 1).read(
          decode(bytes).files.flatMap(({ pieces }) => pieces),
          true,
        );
        const counts = [...read].map(([{ count }, data]) => [
          count,
          Array.isArray(data) ? data.length : data.value.length,
        ]);
        expect(counts.filter(([claimed, found]) => claimed !== found)).toEqual([]);
        expect(counts.reduce((sum, [count]) => sum + count, 0)).toBeLessThan(segment.length);
      } catch (error) {
        if (!(error instanceof DamageError || error instanceof LostSegmentError)) throw error;
      }
    }),
  );
});

it('refuses any block of items, or gives items of its kind', () => {
  const pieces = decode(summaries).files.flatMap((file) => file.pieces.filter(({ kind }) => kind !== 'scalar'));
  fc.assert(
    fc.property(fc.constantFrom(...pieces), anyEdit, ({ kind, tag, blocks: [{ offset, length }] }, edit) => {
      let items: Item[];
      try {
        items = decodeItems(edited(segment.subarray(offset, offset + length), edit), kind as 'text', tag);
      } catch (error) {
        return void expect(error).toBeInstanceOf(DamageError);
      }
      for (const item of items) {
        expect(item).toMatchObject({ kind, tag, step: expect.any(Number) });
        if (item.kind === 'histogram')
          expect(item.histogram.innerEdges.length).toBe(Math.max(0, item.histogram.counts.length - 1));
      }
    }),
  );
});

it('a logdir opens, and answers every query, under any summaries', async () => {
  await fc.assert(
    fc.asyncProperty(anySummaries, async (bytes) => {
      writeFileSync(indexFile('summaries'), bytes);
      const logs = await opened(dir);
      expect(logs.first.logdirs[0].files).toBeGreaterThan(0);
      await answersOf(logs).finally(logs.close);
    }),
    { numRuns: fc.readConfigureGlobal().numRuns / 10, endOnFailure: true },
  );
});

it('passes over summaries of a newer version, and says so', async () => {
  writeFileSync(
    indexFile('summaries'),
    joinBytes([summaries.subarray(0, 4), bytesIn(Uint32Array.of(2)), bytesOf('anything')]),
  );
  const logs = await opened(dir);
  expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
  expect(logs.notices).toEqual([expect.stringMatching(/index is of a newer version, so the event files were read/)]);
});
