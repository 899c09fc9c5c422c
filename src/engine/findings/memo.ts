import * as v from 'valibot';
import { type Finding, FINDING_KINDS } from '../../analysis/findings/finding';
import { SPAN_KINDS, type Timing } from '../../analysis/jobs/timing';
import type { Run } from '../../model/run';
import { anyNumber } from '../../segments/encoding';
import { fingerprintOf } from '../fingerprint';

/** The part of a job's facts that takes its points to work out, and so is worth saving. */
export interface Timed extends Timing {
  lastStep: number;
  earlierAttempts: number;
}

/**
 * Set by the build to a checksum of the code that finds findings, so that results saved by another build are not
 * reused.
 */
declare const FINDINGS_CODE: string | undefined;

const finding: v.GenericSchema<unknown, Finding> = v.object({
  kind: v.picklist(FINDING_KINDS),
  group: v.string(),
  ranks: v.array(v.number()),
  hosts: v.array(v.string()),
  tags: v.array(v.string()),
  step: v.nullable(anyNumber),
  endStep: v.optional(anyNumber),
  severity: v.number(),
  message: v.string(),
  moved: v.array(v.object({ tag: v.string(), step: anyNumber, message: v.string() })),
  view: v.object({
    mode: v.picklist(['overlay', 'difference']),
    steps: v.optional(v.tuple([anyNumber, anyNumber])),
    isInWallTimes: v.optional(v.boolean()),
  }),
});

const index = v.pipe(v.number(), v.integer(), v.minValue(0));

const timed: v.GenericSchema<unknown, Timed> = v.object({
  tag: v.string(),
  points: index,
  spans: v.array(
    v.object({
      kind: v.picklist(SPAN_KINDS),
      attempt: index,
      stage: index,
      seconds: anyNumber,
      steps: v.pipe(v.array(anyNumber), v.minLength(2)),
    }),
  ),
  lostSteps: anyNumber,
  stepsPerSecond: anyNumber,
  stepsPerPoint: anyNumber,
  quietSeconds: anyNumber,
  lastStep: anyNumber,
  earlierAttempts: index,
});

/** A group's findings, or where a job's time went. */
type Result = Finding[] | Timed;

const memoSchema = v.array(v.tuple([v.number(), v.union([v.array(finding), timed])]));

/**
 * Findings and job timings that are saved in the cache or the index, so that the next start need not read every point
 * for them. Each lies under a key: a fingerprint of all that it depends on.
 */
export class FindingsMemo {
  /** Whether it has results that are not saved yet. */
  hasNews = false;
  private readonly loaded = new Map<number, Result>();
  private readonly inUse = new Map<string, [key: number, result: Result]>();

  constructor(private readonly isSaved: boolean) {}

  /** False where there is nothing to look up and nowhere to save, so that keys need not be worked out. */
  get isInUse(): boolean {
    return this.isSaved || this.loaded.size > 0;
  }

  /** Results in a form that this build does not understand are ignored, and so worked out again. */
  load(stored: unknown): void {
    const { success, output } = v.safeParse(memoSchema, stored);
    if (success) for (const [key, findings] of output) this.loaded.set(key, findings);
  }

  get(key: number): Finding[] | undefined {
    const result = this.loaded.get(key);
    return Array.isArray(result) ? result : undefined;
  }

  timedAt(key: number): Timed | undefined {
    const result = this.loaded.get(key);
    return Array.isArray(result) ? undefined : result;
  }

  /**
   * `slot` names the group or the job. Only its latest result is kept, so that those of a growing job do not pile up.
   */
  set(slot: string, key: number, result: Result): void {
    this.hasNews ||= !this.loaded.has(key) && this.inUse.get(slot)?.[0] !== key;
    this.inUse.set(slot, [key, result]);
  }

  /** Gives what is to be saved, and counts it as saved. */
  take(): unknown {
    this.hasNews = false;
    return this.inUse.size > 0 ? [...this.inUse.values()] : [...this.loaded];
  }
}

export type Input = string | number | boolean | undefined;

/** What a run's findings depend on. None of it varies with the process, or with the logdir's place among those open. */
export function inputsOf({ name, rank, parts }: Run): Input[] {
  const ofParts = parts.flatMap(({ file: { contents }, rawTags }) => [
    contents.token,
    contents.records,
    contents.scalarPoints,
    rawTags && [...rawTags.keys()].join('\n'),
  ]);
  return [name, rank, ...ofParts];
}

export function areSameInputs(a: readonly Input[], b: readonly Input[]): boolean {
  return a.length === b.length && a.every((each, at) => each === b[at]);
}

export function keyOf(inputs: readonly Input[]): number {
  return fingerprintOf([typeof FINDINGS_CODE === 'string' && FINDINGS_CODE, inputs]);
}
