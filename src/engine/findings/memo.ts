import * as v from 'valibot';
import { type Finding, FINDING_KINDS } from '../../analysis/findings/finding';
import { SPAN_KINDS } from '../../analysis/jobs/timing';
import { bytesOf } from '../../format/bytes';
import type { Run } from '../../model/run';
import { anyNumber, checksumOf } from '../../segments/encoding';
import type { Timed } from './jobs';

/** Set by the build to a checksum of the code that finds findings, so that no other build's are taken from an index. */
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

/** Findings that are kept with the summaries, each group's under a checksum of all that they depend on. */
export class FindingsMemo {
  hasNews = false;
  private readonly loaded = new Map<number, Result>();
  private readonly inUse = new Map<string, [key: number, result: Result]>();

  constructor(private readonly isSaved: boolean) {}

  get isInUse(): boolean {
    return this.isSaved || this.loaded.size > 0;
  }

  /** What another build wrote, and this one does not understand, is found again. */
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

  /** A slot holds one result, so that a growing job leaves no trail. */
  set(slot: string, key: number, result: Result): void {
    this.hasNews ||= !this.loaded.has(key) && this.inUse.get(slot)?.[0] !== key;
    this.inUse.set(slot, [key, result]);
  }

  /** For the next summaries. */
  take(): unknown {
    this.hasNews = false;
    return this.inUse.size > 0 ? [...this.inUse.values()] : [...this.loaded];
  }
}

export type Input = string | number | boolean | undefined;

/** None depends on the process, or on the logdir's place among those open. */
export function inputsOf({ name, rank, parts }: Run): Input[] {
  const ofParts = parts.flatMap(({ file: { contents }, rawTags }) => [
    contents.token,
    contents.records,
    contents.scalarPoints,
    rawTags && [...rawTags.keys()].join('\n'),
  ]);
  return [name, rank, ...ofParts];
}

export function keyOf(inputs: readonly Input[]): number {
  return stampOf([typeof FINDINGS_CODE === 'string' && FINDINGS_CODE, inputs]);
}

/** The same for equal data, also in another process. Never 0. */
export function stampOf(value: unknown): number {
  const bytes = bytesOf(JSON.stringify(value));
  return bytes.length * 2 ** 24 + checksumOf(bytes);
}
