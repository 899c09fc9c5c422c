import { joinBytes } from '../bytes';
import type { ValueMessage } from '../decode/decode-value';
import { scalarValue, summaryRecord } from '../encode/events';

export const START_TIME = 1_700_000_000;

/** From `from` up to `to`, which is left out. */
export function span(from: number, to: number, stride = 1): number[] {
  return Array.from({ length: Math.ceil((to - from) / stride) }, (_, index) => from + index * stride);
}

/** A record a second for each step, in the order given, with a value of every tag. */
export function scalarLog(
  steps: readonly number[],
  tags: Record<string, (step: number, index: number) => number> = { loss: (step) => step },
  startTime = START_TIME,
): Uint8Array<ArrayBuffer> {
  const entries = Object.entries(tags);
  const valuesAt = (step: number, index: number): ValueMessage[] =>
    entries.map(([tag, valueOf]) => scalarValue(tag, valueOf(step, index)));
  return joinBytes(steps.map((step, index) => summaryRecord(startTime + index, step, valuesAt(step, index))));
}

/** A record a second for each value, at steps from 0. */
export function valueLog(values: readonly ValueMessage[], startTime = START_TIME): Uint8Array<ArrayBuffer> {
  return joinBytes(values.map((value, step) => summaryRecord(startTime + step, step, [value])));
}
