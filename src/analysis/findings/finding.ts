import type { Curve } from '../series/curve';

/** Worth knowing, but no fault: a note never fails a check. */
const NOTE_KINDS = ['hang', 'overfits', 'restart'] as const;

/** The worst first. What spoils the model comes before what loses a rank, and that before what only costs time. */
export const FINDING_KINDS = [
  'non-finite',
  'diverges',
  'ends-early',
  'missing-rank',
  'loss-spike',
  'drift',
  'leak',
  'outlier',
  'moving-straggler',
  'intermittent',
  'slowdown',
  'stall',
  'spike',
  ...NOTE_KINDS,
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export function isNote(kind: FindingKind): boolean {
  return NOTE_KINDS.some((note) => note === kind);
}

/** Orders by kind, and within a kind by `size`: the logarithm of a factor, or the share of something that was lost. */
export function severityOf(kind: FindingKind, size: number): number {
  const within = size > 0 ? Math.min(0.99, 1 - 1 / (1 + size)) : 0;
  return FINDING_KINDS.length - FINDING_KINDS.indexOf(kind) + Math.round(1000 * within) / 1000;
}

/** Another tag that changed when a finding began. */
export interface Companion {
  tag: string;
  step: number;
  /** A sentence of its own, with its figures. */
  message: string;
}

/** A fault, or a note. */
export interface Finding {
  kind: FindingKind;
  group: string;
  /** The ranks that it blames, ascending. Empty where none can be blamed, or the whole job has it. */
  ranks: number[];
  /** The machines that it blames as a whole. */
  hosts: string[];
  /** The evidence, strongest first, and then the tags of `moved`. */
  tags: string[];
  /** Where it begins; null where it has no step. */
  step: number | null;
  /** Where it is over; absent if it lasts, or is a single step. */
  endStep?: number;
  /** Higher is worse. From `severityOf`. */
  severity: number;
  /** A plain sentence with its figures, and for a very slow rank another with what it costs. */
  message: string;
  /** The earliest and strongest first. */
  moved: Companion[];
  /** Where to look: how the first tag shows it best, and over which steps. */
  view: {
    mode: 'overlay' | 'difference';
    steps?: [number, number];
    /** Only wall times show it, and the first tag is merely the one that was timed. */
    isInWallTimes?: boolean;
  };
}

export interface GroupMember {
  /** Its rank; or, in a group of plain runs, its position. */
  rank: number;
  /** As the sidebar shows it, such as `gpu_2`. */
  label: string;
  /** The machine, by the name of its newest file. */
  host?: string;
  /** Some of its log could not be had, so where it ends says nothing. */
  isCut?: boolean;
}

/** Work that yields wherever it could pause, and yields a promise where it must wait for points. */
export type Waiting<Result> = Generator<void | Promise<void>, Result>;

/** A curve by step. Where the step counter begins again with each epoch, `x` and `y` are the longest pass. */
export interface PassCurve extends Curve {
  /** All of them, in order, where there are several. */
  readonly passes?: readonly Curve[];
}

/** What the detectors may know of a group. */
export interface GroupData {
  name: string;
  /** In ascending order of rank. A run in no group is checked as a group of one. */
  members: GroupMember[];
  /** False for runs that the user grouped, such as random seeds, whose numbers and lengths mean nothing. */
  areRanks: boolean;
  /** Ranks that exist but are not members: left out by the user, or with files that gave no data. */
  otherRanks: number[];
  /** Further ranks may exist where nothing could be listed, as in the lost end of an archive. */
  mayHaveMoreRanks?: boolean;
  tags: string[];
  /**
   * Loads one tag for `curve`, of some members or of all, and may drop the tag before. Absent if all points are in
   * memory.
   */
  open?(tag: string, members?: number[]): Waiting<void>;
  /** Values by step, without replaced stretches; undefined if the member lacks the tag. It may copy, so ask once. */
  curve(tag: string, member: number): PassCurve | undefined;
  /** The same tag's wall times by step. They cost as much again to read, so ask for one tag's only. */
  wallTimes?(tag: string, member: number): Waiting<Curve | undefined>;
  /** Where a member is the validation of another run, written into a folder of its own: that run. */
  trainingOf?(member: number): GroupData | undefined;
  /** The newest event of any member, and the present, in seconds since the Unix epoch. */
  lastWallTime: number;
  now: number;
  /** The wall time of a member's newest event. */
  lastWallTimeOf(member: number): number;
  /** How many records a member's files have, of any kind, including those that a filter left out. */
  recordCountOf(member: number): number;
}
