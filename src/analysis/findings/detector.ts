import type { Companion, Finding, GroupData, PassCurve, Waiting } from './finding';
import type { Role } from './roles';
import type { Windows } from './windows';

/** One member's points of one tag. */
export interface MemberCurve extends PassCurve {
  /** Its index in the group's members. */
  readonly member: number;
}

export interface TagData {
  tag: string;
  role: Role;
  /** A line for each member that has the tag. None is empty. */
  lines: MemberCurve[];
  /** False only if every value is finite. */
  mayHoldNonFinite: boolean;
  /** Absent where there are too few lines or points to compare. */
  windows?: Windows;
}

/** A finding before it has been merged with others about the same ranks. */
export interface Evidence extends Pick<Finding, 'kind' | 'ranks' | 'tags' | 'step' | 'endStep' | 'view'> {
  moved?: Companion[];
  /** The message, without the names of the blamed ranks before it or a full stop after it. */
  statement: string;
  /** The statement is a whole message, which names the ranks itself. */
  namesRanks?: boolean;
  /**
   * When evidence is merged, the strongest gives the message. For a shift or a drift, it is the logarithm of its
   * factor.
   */
  strength: number;
  /** How many steps the true onset may be away from `step`. */
  slack: number;
  /** It holds from the first step, so it may be the way that the job is built. */
  hasNoOnset?: boolean;
  /** It may be only the effect of another rank's fault, as a long wait is. */
  isIndirect?: boolean;
}

/** Sees each tag of one group once, then gives its verdict. */
export interface Detector {
  inspect?(data: TagData): void;
  conclude(): Evidence[] | Waiting<Evidence[]>;
}

export type DetectorFactory = (group: GroupData) => Detector;
