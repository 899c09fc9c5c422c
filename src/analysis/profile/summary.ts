import * as v from 'valibot';
import type { TraceFacts } from '../../format/trace/trace';

// All that is kept of a trace once it has been read. It is stored, so it is checked when it comes back.

/** It rises when the summary's shape changes, or what a trace gives. */
export const SUMMARY_VERSION = 1;

const us = v.number();
const count = v.pipe(v.number(), v.minValue(0));

const facts: v.GenericSchema<unknown, TraceFacts> = v.object({
  rank: v.optional(count),
  worldSize: v.optional(count),
  originUs: us,
  events: count,
  textBytes: count,
  isCut: v.boolean(),
  damagedPlaces: count,
  leftOut: count,
});

/** The calls of one collective in one step, in order. `exposedUs` is the part of each that no compute hides. */
const collective = v.pipe(
  v.object({ name: v.string(), lengthUs: v.array(us), exposedUs: v.array(us) }),
  v.check(({ lengthUs, exposedUs }) => lengthUs.length === exposedUs.length),
);

const step = v.object({
  /** Null where a trace has no steps, and is taken as one. */
  step: v.nullable(count),
  /** As written. */
  durationUs: us,
  startUs: us,
  /** Up to the end of the GPU work that it launched. The four parts add up to it. */
  spanUs: us,
  dataUs: us,
  computeUs: us,
  communicationUs: us,
  idleUs: us,
  collectives: v.array(collective),
});

/** `selfUs` is without the operators that it called. */
const total = v.object({ name: v.string(), calls: count, totalUs: us, selfUs: us });

const gpu = v.object({ idleUs: us, computeUs: us, nonComputeUs: us, overlapPercent: v.nullable(v.number()) });

export const summarySchema = v.object({
  facts,
  steps: v.array(step),
  gpu: v.nullable(gpu),
  operators: v.array(total),
  kernels: v.array(total),
  topKernels: v.array(v.object({ name: v.string(), totalUs: us, calls: count })),
});

export type TraceSummary = v.InferOutput<typeof summarySchema>;
export type StepSummary = v.InferOutput<typeof step>;
export type Total = v.InferOutput<typeof total>;
export type GpuTime = v.InferOutput<typeof gpu>;

/** To whole nanoseconds, which is all that a trace has. */
export const rounded = (timeUs: number): number => Math.round(1000 * timeUs) / 1000;

export function sumOf<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + valueOf(item), 0);
}
