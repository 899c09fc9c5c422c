// Tells from wall times whether logs were written at the same time.

/**
 * When something was being written, in seconds since the Unix epoch. With no event yet, the last is before the first.
 */
export interface Span {
  firstWallTime: number;
  lastWallTime: number;
}

/** The processes of one job open their logs within this many seconds of one another. */
export const LAUNCH_SECONDS = 120;
/** A worker that lasted less than this share of another's time died at the start. */
const BRIEF_SHARE = 0.1;

export const durationOf = ({ firstWallTime, lastWallTime }: Span): number => lastWallTime - firstWallTime;

export const secondsBetweenStarts = (a: Span, b: Span): number => Math.abs(a.firstWallTime - b.firstWallTime);

/** Whether at least half of the shorter lies within the other. One that begins as the other ends does not. */
export function overlap(a: Span, b: Span): boolean {
  const shared = Math.min(a.lastWallTime, b.lastWallTime) - Math.max(a.firstWallTime, b.firstWallTime);
  const shorter = Math.min(durationOf(a), durationOf(b));
  return shorter >= 0 && shared >= shorter / 2 && (shared > 0 || a.firstWallTime === b.firstWallTime);
}

/** Whether `other` ran beside `longest`, or was started with it and died before it had begun. */
export function ranBeside(longest: Span, other: Span): boolean {
  const isBrief = durationOf(other) < BRIEF_SHARE * durationOf(longest);
  const isWithin = other.firstWallTime > longest.firstWallTime && other.lastWallTime < longest.lastWallTime;
  const isEarly = other.firstWallTime < longest.firstWallTime && secondsBetweenStarts(longest, other) <= LAUNCH_SECONDS;
  return overlap(longest, other) || isWithin || (isBrief && isEarly);
}

export function ranTogether(spans: readonly Span[]): boolean {
  const longest = spans.reduce((best, next) => (durationOf(next) > durationOf(best) ? next : best));
  return spans.every((span) => durationOf(span) >= 0 && ranBeside(longest, span));
}
