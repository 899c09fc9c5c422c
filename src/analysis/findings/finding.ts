import type { Curve } from '../series/curve';

export const FINDING_KINDS = ['non-finite', 'spike', 'outlier', 'drift', 'ends-early', 'missing-rank'] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface Finding {
  kind: FindingKind;
  group: string;
  /** The ranks that it blames, ascending. Empty where none can be blamed. */
  ranks: number[];
  /** The evidence, strongest first. */
  tags: string[];
  /** Where it begins; null where it has no step. */
  step: number | null;
  /** One plain sentence with its figures. */
  message: string;
  /** Where to look: how the first tag shows it best, and over which steps. */
  view: { mode: 'overlay' | 'difference'; steps?: [number, number] };
}

export interface GroupMember {
  /** Its rank; or, in a group of plain runs, its position. */
  rank: number;
  /** As the sidebar shows it, such as `gpu_2`. */
  label: string;
}

/** Work that yields wherever it could pause, and yields a promise where it must wait for points. */
export type Waiting<Result> = Generator<void | Promise<void>, Result>;

/** What the detectors may know of a group. */
export interface GroupData {
  name: string;
  /** In ascending order of rank. A run in no group is checked as a group of one. */
  members: GroupMember[];
  /** False for runs that the user grouped, such as random seeds, whose numbers and lengths mean nothing. */
  areRanks: boolean;
  /** Ranks that exist but are not members: left out by the user, or with files that gave no data. */
  otherRanks: number[];
  tags: string[];
  /** Where the points are not all at hand: makes one tag ready for `curve`, of some members or of all. */
  open?(tag: string, members?: number[]): Waiting<void>;
  /** Values by step, without replaced stretches; undefined if the member lacks the tag. It may copy, so ask once. */
  curve(tag: string, member: number): Curve | undefined;
  /** The newest event of any member, and the present, in seconds since the Unix epoch. */
  lastWallTime: number;
  now: number;
  /** The wall time of a member's newest event. */
  lastWallTimeOf(member: number): number;
  /** Of any kind, those that a filter left out included. */
  recordCountOf(member: number): number;
}
