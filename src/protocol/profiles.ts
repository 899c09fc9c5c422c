import * as v from 'valibot';
import type { Verdict } from '../analysis/profile/slow-rank';
import type { GpuTime } from '../analysis/profile/summary';
import type { Breakdown } from '../analysis/profile/waits';

const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const finite = v.pipe(v.number(), v.finite());

/** A job of `profileJobsOf`, in one cycle: by default its last. Without a rank, all count. */
export const profileSide = v.object({ job: v.string(), cycle: v.optional(v.string()), rank: v.optional(whole) });

export const PROFILE_ARGUMENTS = {
  /** Without a step, it is the mean of all. `retries` reads again what failed. */
  profile: v.object({ ...profileSide.entries, step: v.optional(whole), retries: v.optional(v.boolean()) }),
  profileTable: v.object({
    kind: v.picklist(['operators', 'kernels']),
    of: profileSide,
    against: v.optional(profileSide),
  }),
  profileLane: v.object({
    trace: v.string(),
    /** The time in the trace that `range` counts from. */
    zeroUs: finite,
    range: v.pipe(
      v.tuple([finite, finite]),
      v.check(([from, to]) => from < to),
      v.readonly(),
    ),
    widthPx: v.pipe(v.number(), v.minValue(1), v.maxValue(20_000)),
    isOpen: v.boolean(),
  }),
  /** The run that a finding blames, and its ranks. */
  profileAgrees: v.object({ run: v.string(), ranks: v.array(whole) }),
};

export type ProfileSide = v.InferOutput<typeof profileSide>;
export type ProfileArgs<Name extends keyof typeof PROFILE_ARGUMENTS> = v.InferOutput<(typeof PROFILE_ARGUMENTS)[Name]>;

export interface TraceProgress {
  files: number;
  filesDone: number;
  /** Unpacked. */
  bytesRead: number;
}

/** While traces are being read, a reply says only how far that is, and the client asks again. */
export type OnceRead<Value> = { progress: TraceProgress; value?: undefined } | { progress?: undefined; value: Value };

export interface ProfiledRank {
  rank: number;
  /** The artifact's id. */
  trace: string;
  path: string;
  /** Absent where its trace lacks the step. */
  time?: Breakdown;
  gpu: GpuTime | null;
  isCut: boolean;
  /** Where its steps begin in its trace. */
  steps: { step: number | null; startUs: number; spanUs: number }[];
}

export interface CycleEntry extends Verdict {
  id: string;
  label: string;
}

export interface ShownCycle extends CycleEntry {
  steps: number[];
  ranks: ProfiledRank[];
  /** What the figures leave out. */
  notes: string[];
}

export interface ProfileOverview {
  cycles: CycleEntry[];
  /** The one that was asked for, or else the last. Absent if no trace gave an event. */
  shown?: ShownCycle;
  /** Of the shown cycle's traces, and of those that are in none. */
  problems: { path: string; sentence: string; canRetry: boolean }[];
}

/** A cycle in which the traces blame the same rank. */
export type Agreement = CycleEntry & { job: string };
