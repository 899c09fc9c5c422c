import { formatCount, formatNumber } from '../format-number';
import type { Evidence, MemberCurve } from './detector';
import type { GroupData } from './finding';

const MAX_NAMES = 4;

/** "a", "a and b", "a, b and c", or "a, b, c and 9 more". */
export function listOf(names: readonly string[]): string {
  const shown = names.length > MAX_NAMES ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function percentage(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}

/** "1.3x", or "16x". */
export function factorOf(ratio: number): string {
  return `${ratio >= 5 ? formatCount(ratio) : Number(ratio.toFixed(ratio < 1.25 ? 2 : 1))}x`;
}

export function stepsFrom(step: number, endStep: number | undefined): string {
  return endStep === undefined
    ? `from step ${formatCount(step)}`
    : `in steps ${formatCount(step)} to ${formatCount(endStep)}`;
}

/** Completes "<tag> is ...", given a name for those whom the value is set against, such as "the other ranks'". */
export function comparison(value: number, reference: number, others: string): string {
  const ratio = value / reference;
  if (!(value > 0 && reference > 0 && ratio > 0.01 && ratio < 1e6)) {
    return `${formatNumber(value, 3)} against ${others} ${formatNumber(reference, 3)}`;
  }
  if (ratio >= 1.95) return `${factorOf(ratio)} ${others}`;
  return `${percentage(Math.abs(ratio - 1))} ${ratio > 1 ? 'above' : 'below'} ${others}`;
}

export interface Blame extends Pick<Evidence, 'ranks'> {
  /** How a statement begins: the tag, with whose it is if the message will not say. */
  subject: string;
  /** Whom it is set against, as a possessive. */
  others: string;
}

/** Whom a statement about a line blames, and how it begins. With only two lines, neither can be blamed. */
export function blame(group: GroupData, tag: string, lines: readonly MemberCurve[], line: number): Blame {
  const { rank, label } = group.members[lines[line].member];
  if (lines.length > 2) {
    return { ranks: [rank], subject: tag, others: group.areRanks ? "the other ranks'" : "the other runs'" };
  }
  const other = group.members[lines[1 - line].member].label;
  return {
    ranks: [],
    subject: `The two ${group.areRanks ? 'ranks' : 'runs'} differ: ${label}'s ${tag}`,
    others: `${other}'s`,
  };
}
