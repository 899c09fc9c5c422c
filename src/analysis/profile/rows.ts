import type { Track } from '../../format/trace/trace';
import { ACTIVITY, type SortedEvents } from './activities';

/** One level of calls in one track. Its events are those from `from` up to `to`: in order, and none overlaps the next. */
export interface Row {
  track: number;
  depth: number;
  from: number;
  to: number;
  busyUs: number;
}

/** A trace's events, apart from its steps, laid out for a timeline. */
export interface Rows {
  rows: Row[];
  startUs: Float64Array;
  lengthUs: Float32Array;
  name: Uint32Array;
  activity: Uint8Array;
  names: string[];
  tracks: Track[];
  /** The one with the steps, or -1. */
  mainTrack: number;
}

/** Deeper calls share the last level. */
const MAX_DEPTH = 250;
/** Ends and starts are rounded apart, so neighbours may seem to overlap by this. */
const SLACK_US = 0.002;

/** Each event's level, and its time without that of the events right below it. */
export function nest({ order, track, tracks, activity, startUs, lengthUs }: SortedEvents): {
  depth: Uint8Array;
  selfUs: Float64Array;
} {
  const [depth, selfUs] = [new Uint8Array(order.length), lengthUs.slice()];
  const stacks = tracks.map((): number[] => []);
  const endOf = (at: number): number => startUs[at] + lengthUs[at];
  for (const at of order) {
    if (activity[at] === ACTIVITY.step) continue;
    const open = stacks[track[at]];
    while (open.length > 0 && endOf(open[open.length - 1]) <= startUs[at] + SLACK_US) open.pop();
    depth[at] = Math.min(open.length, MAX_DEPTH);
    if (open.length > 0) {
      const parent = open[open.length - 1];
      selfUs[parent] = Math.max(0, selfUs[parent] - (Math.min(endOf(at), endOf(parent)) - startUs[at]));
    }
    open.push(at);
  }
  return { depth, selfUs };
}

export function rowsOf(events: SortedEvents, depth: Uint8Array): Rows {
  const { track, activity, lengthUs, names, tracks } = events;
  const shown = events.order.filter((at) => activity[at] !== ACTIVITY.step);
  const byTrack = tracks.map((): Row[] => []);
  for (const at of shown) {
    const row = (byTrack[track[at]][depth[at]] ??= { track: track[at], depth: depth[at], from: 0, to: 0, busyUs: 0 });
    row.to++;
    row.busyUs += lengthUs[at];
  }
  const rows = byTrack.flat();
  // So far `to` is a row's count. It now becomes the place for the row's next event.
  let taken = 0;
  for (const row of rows) [taken, row.from, row.to] = [taken + row.to, taken, taken];
  const placed = new Uint32Array(shown.length);
  for (const at of shown) placed[byTrack[track[at]][depth[at]].to++] = at;
  const inRows = <Column extends { [at: number]: number }>(into: Column, from: ArrayLike<number>): Column => {
    placed.forEach((at, place) => (into[place] = from[at]));
    return into;
  };
  return {
    rows,
    startUs: inRows(new Float64Array(taken), events.startUs),
    lengthUs: inRows(new Float32Array(taken), lengthUs),
    name: inRows(new Uint32Array(taken), events.name),
    activity: inRows(new Uint8Array(taken), activity),
    names,
    tracks,
    mainTrack: track[activity.indexOf(ACTIVITY.step)] ?? -1,
  };
}

export function buffersOf({ startUs, lengthUs, name, activity }: Rows): ArrayBuffer[] {
  return [startUs, lengthUs, name, activity].map(({ buffer }) => buffer as ArrayBuffer);
}
