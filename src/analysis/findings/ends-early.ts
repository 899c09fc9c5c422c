import { formatCount } from '../format-number';
import type { Detector, Evidence } from './detector';
import type { GroupData } from './finding';
import { lowerMedian, spacingOf, upperMedian } from './statistics';

/** The share of steps that must be missing, where the others end together and where they do not. */
const MIN_SHARE = 0.04;
const MIN_RAGGED_SHARE = 0.1;
const MIN_POINTS_MISSING = 3;
/** No writer buffers this many points, so this many missing is an early end however long the log. */
const CERTAIN_POINTS_MISSING = 2000;
/** A job counts as running while its newest event is this young. */
export const LIVE_SECONDS = 15 * 60;
/** In a running job, a rank's log may lag by this long, since it may not have been flushed. */
const GRACE_SECONDS = 5 * 60;

/** If more than this share of the ranks wrote no scalar, the job is meant to log from only some. */
const MAX_SILENT_SHARE = 1 / 3;
/**
 * A log that died at once has only a version, a graph and the like. One with more has other kinds, or filtered tags.
 */
const MAX_OPENING_RECORDS = 10;

/** Where each member's line of one tag ends. */
interface Ending {
  tag: string;
  members: number[];
  lastSteps: number[];
  /** At least half of the lines get this far. */
  end: number;
  start: number;
  spacing: number;
  points: number;
}

/** A log that stops well before the others. */
export function detectEarlyEnds(group: GroupData): Detector {
  const endings: Ending[] = [];
  const isWhole = (member: number): boolean => !group.members[member].isCut;
  const silent = new Set([...group.members.keys()].filter(isWhole));
  return {
    inspect({ tag, lines: all }) {
      const lines = all.filter(({ member }) => isWhole(member));
      for (const { member } of lines) silent.delete(member);
      if (!group.areRanks || lines.length < 2) return;
      const lastSteps = lines.map(({ x }) => x[x.length - 1]);
      const end = upperMedian(lastSteps);
      const { x } = lines.find((_, line) => lastSteps[line] >= end) ?? lines[0];
      const members = lines.map(({ member }) => member);
      endings.push({ tag, members, lastSteps, end, start: x[0], spacing: spacingOf(x), points: x.length });
    },
    conclude() {
      const [main] = endings
        .filter(({ start, end }) => end > start)
        .sort((a, b) => b.members.length - a.members.length || b.points - a.points || b.end - a.end);
      return main ? [...judge(group, main, endings), ...judgeSilent(group, main, [...silent])] : [];
    },
  };
}

/** A rank that opened its log and wrote no scalar. Rank 0 is spared, since it may only coordinate. */
function judgeSilent(group: GroupData, main: Ending, silent: number[]): Evidence[] {
  if (silent.length > MAX_SILENT_SHARE * group.members.length || main.points < MIN_POINTS_MISSING) return [];
  const mayBeBuffering = (member: number): boolean =>
    isLive(group) && group.lastWallTime - group.lastWallTimeOf(member) < GRACE_SECONDS;
  return silent
    .filter((member) => group.members[member].rank > 0 && !mayBeBuffering(member))
    .filter((member) => group.recordCountOf(member) <= Math.min(MAX_OPENING_RECORDS, main.points))
    .map((member) => ({
      kind: 'ends-early',
      ranks: [group.members[member].rank],
      tags: [main.tag],
      step: main.start,
      statement: `the log ends before any scalar, while the others go on to step ${formatCount(main.end)}`,
      view: { mode: 'overlay' },
      strength: 1,
      slack: 0,
    }));
}

export function isLive({ now, lastWallTime }: Pick<GroupData, 'now' | 'lastWallTime'>): boolean {
  return now - lastWallTime < LIVE_SECONDS;
}

function judge(group: GroupData, main: Ending, endings: Ending[]): Evidence[] {
  const { end, spacing } = main;
  const span = end - main.start;
  // A log has got as far as the furthest of its tags. Tags that go far beyond the main one count something else.
  const reached = group.members.map(() => -Infinity);
  for (const { members, lastSteps } of endings.filter((one) => one.end <= end + 0.1 * span)) {
    members.forEach((member, line) => (reached[member] = Math.max(reached[member], lastSteps[line])));
  }
  const raggedness = lowerMedian(main.lastSteps.map((step) => Math.abs(step - end)));
  const furthest = main.lastSteps.reduce((most, step) => Math.max(most, step));
  const endTogether = main.members.length > 2 && raggedness <= spacing;
  const least = endTogether
    ? Math.min(MIN_SHARE * span, CERTAIN_POINTS_MISSING * spacing)
    : Math.max(MIN_RAGGED_SHARE * span, 5 * Math.max(raggedness, (furthest - end) / 2));
  const typicalWallTime = upperMedian(main.members.map((member) => group.lastWallTimeOf(member)));
  const wallTimeSpread = lowerMedian(main.members.map((one) => Math.abs(group.lastWallTimeOf(one) - typicalWallTime)));
  return main.members.flatMap((member): Evidence[] => {
    const step = reached[member];
    if (end - step < Math.max(least, MIN_POINTS_MISSING * spacing)) return [];
    const silence = typicalWallTime - group.lastWallTimeOf(member);
    if (isLive(group) && silence < GRACE_SECONDS) return [];
    // Workers that go at their own pace stop at the same time, however many steps each has made.
    if (!endTogether && main.members.length > 2 && silence <= 5 * wallTimeSpread) return [];
    const others = main.members.length === 2 ? 'the other goes' : 'the others go';
    return [
      {
        kind: 'ends-early',
        ranks: [group.members[member].rank],
        tags: [main.tag],
        step,
        statement: `the log ends at step ${formatCount(step)}, while ${others} on to step ${formatCount(end)}`,
        view: { mode: 'overlay' },
        strength: (end - step) / span,
        slack: spacing,
      },
    ];
  });
}
