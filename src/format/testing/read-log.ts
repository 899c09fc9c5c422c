import { type Batch, type Item, unpackColumns } from '../columns/batch';
import { BatchBuilder, type BuilderOptions } from '../columns/batch-builder';
import { unpackHistograms } from '../columns/unpack-histograms';
import { ScalarRows } from '../columns/scalar-rows';
import type { ReadProblem } from '../records/problems';
import { RecordScanner } from '../records/records';

export type Point = [step: number, wallTime: number, value: number];

export interface Log {
  points: Map<string, Point[]>;
  items: Item[];
  records: number;
  problems: ReadProblem[];
}

const rows = new ScalarRows();

/** Cuts `bytes` into pieces of the given sizes, in a cycle. Like a source, it spoils each piece once it is used. */
export function* inChunks(bytes: Uint8Array, sizes: readonly number[]): Generator<Uint8Array> {
  for (let at = 0, index = 0; at < bytes.length; index++) {
    const chunk = new Uint8Array(bytes.subarray(at, (at += sizes[index % sizes.length])));
    yield chunk;
    chunk.fill(0xaa);
  }
}

/** An item that compares by its content, whichever batch it came in. */
function plainItem(item: Item): Item {
  if (item.kind !== 'histogram') return item;
  const { low, high, total, innerEdges, counts } = item.histogram;
  // A pool takes -0 for 0.
  const plain = (numbers: ArrayLike<number>): number[] => Array.from(numbers, (number) => number + 0);
  return { ...item, histogram: { low, high, total, innerEdges: plain(innerEdges), counts: plain(counts) } };
}

/** Reads a whole file, taking a batch after each chunk. */
export function readLog(
  bytes: Uint8Array,
  { chunkSizes = [Infinity], ...options }: BuilderOptions & { chunkSizes?: number[] } = {},
): { log: Log; batches: Batch[]; fastPoints: number } {
  const builder = new BatchBuilder({ rows, ...options });
  const scanner = new RecordScanner(builder);
  const batches: Batch[] = [];
  for (const chunk of inChunks(bytes, chunkSizes)) {
    scanner.push(chunk);
    if (!builder.isEmpty) batches.push(builder.take());
  }
  const trailing = scanner.finish();
  if (!builder.isEmpty) batches.push(builder.take());
  const log: Log = { points: new Map(), items: [], records: 0, problems: [...builder.problems, ...trailing] };
  for (const { scalars, histograms, items, records } of batches) {
    log.records += records;
    log.items.push(
      ...[...unpackHistograms(histograms), ...items].map(plainItem).sort((a, b) => a.byteOffset - b.byteOffset),
    );
    scalars.tags.forEach((tag, index) => {
      const { step, wallTime, value } = unpackColumns(scalars, index);
      const points = Array.from(step, (each, at): Point => [each, wallTime[at], value[at]]);
      log.points.set(tag, (log.points.get(tag) ?? []).concat(points));
    });
  }
  return { log, batches, fastPoints: batches.reduce((sum, batch) => sum + batch.fastPoints, 0) };
}
