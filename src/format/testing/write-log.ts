import { joinBytes } from '../bytes';
import type { ValueMessage } from '../decode/decode-value';
import { scalarValue, summaryRecord } from '../encode/events';
import { Event } from '../decode/proto';
import { frameRecord } from '../records/records';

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

export function markerRecord(step: number, wallTime: number): Uint8Array<ArrayBuffer> {
  return frameRecord(Event.encode({ wallTime, step, sessionLog: { status: 1 } }).finish());
}

export interface AttemptPlan {
  /** In seconds after `START_TIME`. */
  at: number;
  marker?: number;
  /** Each tag's steps. The first tag takes a second for each point, and the others' are spread over the same time. */
  tags: Record<string, readonly number[]>;
  /** By default, `at` and the point's place among its tag's. */
  value?: (tag: string, step: number, index: number) => number;
}

/** What one process writes. */
export function attemptLog({
  at,
  marker,
  tags,
  value = (_, __, index) => at + index,
}: AttemptPlan): Uint8Array<ArrayBuffer> {
  const [lead = []] = Object.values(tags);
  const records = Object.entries(tags).flatMap(([tag, steps]) =>
    steps.map((step, index) => {
      const second = steps.length === lead.length ? index : lead.indexOf(step);
      const time = START_TIME + at + (second >= 0 ? second : (index * lead.length) / steps.length);

      return { time, bytes: summaryRecord(time, step, [scalarValue(tag, value(tag, step, index))]) };
    }),
  );
  return joinBytes([
    ...(marker === undefined ? [] : [markerRecord(marker, START_TIME + at)]),
    ...records.sort((a, b) => a.time - b.time).map(({ bytes }) => bytes),
  ]);
}

/** A file for each attempt. */
export function attemptFiles(plans: readonly AttemptPlan[], folder = 'run'): Record<string, Uint8Array> {
  return Object.fromEntries(plans.map((plan, index) => [`${folder}/tfevents.${index}`, attemptLog(plan)]));
}
