import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bytesOf, joinBytes } from '../../src/format/bytes';
import type { ValueMessage } from '../../src/format/decode/decode-value';
import { DTYPE } from '../../src/format/decode/tensor';
import { summaryRecord, tensorValue } from '../../src/format/encode/events';

const START = 1_700_000_000;

/** Writes a run with a record a second: each list of values is a step, from 0. */
export function writeRun(folder: string, run: string, steps: ValueMessage[][]): void {
  mkdirSync(path.join(folder, run), { recursive: true });
  const records = steps.map((values, step) => summaryRecord(START + step, step, values));
  writeFileSync(path.join(folder, run, `events.out.tfevents.${START}.host`), joinBytes(records));
}

const shapeOf = (sizes: number[]) => ({ dim: sizes.map((size) => ({ size })) });

export function stringsValue(tag: string, plugin: string, shape: number[], cells: (string | Uint8Array)[]) {
  const stringVal = cells.map((cell) => (typeof cell === 'string' ? bytesOf(cell) : cell));
  return tensorValue(tag, plugin, { dtype: DTYPE.string, tensorShape: shapeOf(shape), stringVal });
}

/** A column of true and false positives and negatives for each threshold. */
export function prCurveValue(tag: string, columns: [tp: number, fp: number, tn: number, fn: number][]) {
  const whole = columns.map(([tp, fp, tn, fn]) => [tp, fp, tn, fn, tp / (tp + fp) || 0, tp / (tp + fn) || 0]);
  const floatVal = whole[0].flatMap((_, row) => whole.map((column) => column[row]));
  return tensorValue(tag, 'pr_curves', { dtype: DTYPE.float, tensorShape: shapeOf([6, columns.length]), floatVal });
}

export const described = (value: ValueMessage, description: string): ValueMessage => ({
  ...value,
  metadata: { ...value.metadata, summaryDescription: bytesOf(description) },
});

/** A tone as a 16-bit WAV file. */
export function wav(seconds: number, loudness = 0.5): Buffer {
  const rate = 8000;
  const samples = Int16Array.from({ length: seconds * rate }, (_, at) => 32_767 * loudness * Math.sin(at / 4));
  const head = Buffer.from('RIFF....WAVEfmt ....................data....');
  head.writeUInt32LE(36 + samples.byteLength, 4);
  [16, 0x10001, rate, 2 * rate, 0x100002].forEach((field, index) => head.writeUInt32LE(field, 16 + 4 * index));
  head.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([head, new Uint8Array(samples.buffer)]);
}
