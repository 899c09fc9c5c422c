import * as v from 'valibot';
import { type Finding, FINDING_KINDS } from '../../analysis/findings/finding';
import { bytesOf } from '../../format/bytes';
import { anyNumber, checksumOf } from '../../segments/encoding';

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

const memoSchema = v.array(v.tuple([v.number(), v.array(finding)]));

/** Findings that are kept with the summaries, each group's under a checksum of all that they depend on. */
export class FindingsMemo {
  hasNews = false;
  private readonly loaded = new Map<number, Finding[]>();
  private readonly inUse = new Map<string, [key: number, findings: Finding[]]>();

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
    return this.loaded.get(key);
  }

  /** A slot holds one result, so that a growing job leaves no trail. */
  set(slot: string, key: number, findings: Finding[]): void {
    this.hasNews ||= !this.loaded.has(key) && this.inUse.get(slot)?.[0] !== key;
    this.inUse.set(slot, [key, findings]);
  }

  /** For the next summaries. */
  take(): unknown {
    this.hasNews = false;
    return this.inUse.size > 0 ? [...this.inUse.values()] : [...this.loaded];
  }
}

/** The same for equal data, also in another process. Never 0. */
export function stampOf(value: unknown): number {
  const bytes = bytesOf(JSON.stringify(value));
  return bytes.length * 2 ** 24 + checksumOf(bytes);
}
