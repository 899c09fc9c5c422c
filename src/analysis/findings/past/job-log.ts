import { lowerBound } from '../../../model/columns';
import type { Curve } from '../../series/curve';
import type { TagData } from '../detector';
import type { GroupData, Waiting } from '../finding';
import type { Role } from '../roles';
import { lowerMedian, upperMedian } from '../statistics';
import { isAllFinite } from '../windows';

/**
 * A job's curve is the median of this many ranks, so that a fault on one or two is not the job's. A long log uses
 * fewer.
 */
const SAMPLED_RANKS = 5;
const LONG_LOG_SAMPLED_RANKS = 3;
const LONG_LOG_POINTS = 50_000;

export interface LoggedTag {
  tag: string;
  role: Role;
  /** The members that have it, except any whose line ended early. */
  members: number[];
  points: number;
  firstStep: number;
}

/** The ranks of a job taken as one, or a run by itself. It holds no points. */
export interface JobLog {
  group: GroupData;
  /** Set for one run among several that the user grouped. */
  member?: number;
  /** In the order first written. */
  tags: LoggedTag[];
}

export function jobLogsOf(group: GroupData): JobLog[] {
  if (group.areRanks || group.members.length === 1) return [{ group, tags: [] }];
  return group.members.map((_, member) => ({ group, member, tags: [] }));
}

/** Records who has a tag and how long it is, so that it can be chosen and read again later. */
export function noteTag(jobs: JobLog[], { tag, role, lines }: Pick<TagData, 'tag' | 'role' | 'lines'>): void {
  for (const own of jobs.length > 1 ? lines.map((line) => [line]) : lines.length > 0 ? [lines] : []) {
    const points = upperMedian(own.map(({ x }) => x.length));
    // A rank that ended early would cut the job short.
    const whole = own.filter(({ x }) => x.length >= 0.9 * points);
    const logged = { tag, role, members: whole.map(({ member }) => member), points, firstStep: whole[0].x[0] };
    jobs[jobs.length > 1 ? own[0].member : 0].tags.push(logged);
  }
}

/** The tags with this role and at least `minPoints` points, the longest first. */
export function tagsAs({ tags }: JobLog, role: Role, minPoints: number): LoggedTag[] {
  return tags.filter((one) => one.role === role && one.points >= minPoints).sort((a, b) => b.points - a.points);
}

/** Reinforcement learning, or a game between models: its losses and its pace move by themselves. */
export function isContested({ tags }: JobLog): boolean {
  return tags.some(({ role }) => role === 'contested');
}

/** The finite values of a tag: at each step, the median of a few of `members`. */
export function* curveIn({ group }: JobLog, { tag, members, points }: LoggedTag): Waiting<Curve> {
  const count = Math.min(members.length, points > LONG_LOG_POINTS ? LONG_LOG_SAMPLED_RANKS : SAMPLED_RANKS);
  const sampled = Array.from({ length: count }, (_, at) => members[Math.floor((at * members.length) / count)]);
  yield* group.open?.(tag, sampled) ?? [];
  const curves = sampled.flatMap((member) => group.curve(tag, member) ?? []);
  return finitePartOf(curves.length === 1 ? curves[0] : medianCurveOf(curves));
}

/** The seconds that each step took, by the wall times of the densest tag. Reads no other tag's. */
export function* paceIn({ group, tags }: JobLog): Waiting<{ tag: string; curve: Curve } | undefined> {
  const timed = tags.reduce<LoggedTag | undefined>((a, b) => (b.points > 1.2 * (a?.points ?? 1) ? b : a), undefined);
  const clock = timed && group.wallTimes && (yield* group.wallTimes(timed.tag, timed.members[0]));
  if (!clock || clock.x.length < 2) return undefined;
  const y = new Float64Array(clock.x.length - 1);
  for (let i = 0; i < y.length; i++) y[i] = (clock.y[i + 1] - clock.y[i]) / (clock.x[i + 1] - clock.x[i]);
  return { tag: timed.tag, curve: finitePartOf({ x: clock.x.subarray(1), y }) };
}

function medianCurveOf(curves: Curve[]): Curve {
  const x = curves[0]?.x ?? new Float64Array();
  const column = new Float64Array(curves.length);
  const y = x.map((step, index) => {
    for (let at = 0; at < curves.length; at++) column[at] = valueAt(curves[at], step, index);
    return lowerMedian(column);
  });
  return { x, y };
}

/** At the step or the next after it; NaN past the end. Lines mostly share their steps, so `guess` is tried first. */
export function valueAt({ x, y }: Curve, step: number, guess: number): number {
  return y[x[guess] === step ? guess : lowerBound(x, step)] ?? NaN;
}

function finitePartOf({ x, y }: Curve): Curve {
  if (isAllFinite(y)) return { x, y };
  return { x: x.filter((_, index) => Number.isFinite(y[index])), y: y.filter(Number.isFinite) };
}
