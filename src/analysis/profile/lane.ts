import { groupBy } from '../../model/multimap';
import type { Range } from '../series/scale';
import { firstAbove } from './intervals';
import type { Row, Rows } from './rows';

/** One rank's timeline at one zoom. Times are from the start of the step that the ranks are lined up on. */
export interface Lane {
  rows: LaneRow[];
  names: string[];
  hiddenRows: number;
}

export interface LaneRow {
  /** Its track's, on the first row of each. */
  label: string;
  /** `BLOCK_FIELDS` numbers for each block: its start, its end, its count of events, and the name and activity of one. */
  blocks: Float64Array;
}

export const BLOCK_FIELDS = 5;

const MAX_ROWS = { folded: 8, open: 200 };
const FOLDED_MAIN_DEPTH = 3;
/** An event shorter than this is joined with those that begin as close to it. */
const LEAST_PX = 1.5;
const MAX_NAME_LENGTH = 400;

/** The blocks within a range of time. Their number is bounded by the pixels, however many events there are. */
export function laneOf(laidOut: Rows, zeroUs: number, [fromUs, toUs]: Range, widthPx: number, isOpen: boolean): Lane {
  const { startUs, lengthUs, name, activity, tracks } = laidOut;
  const leastUs = (LEAST_PX * (toUs - fromUs)) / widthPx;
  const names = new Map<number, number>();
  const shown = shownRows(laidOut, isOpen);
  const rows = shown.map(({ track, depth, from, to }): LaneRow => {
    const blocks: number[] = [];
    let at = Math.max(from, firstAbove(startUs, zeroUs + fromUs, from, to) - 1);
    while (at < to && startUs[at] <= zeroUs + toUs) {
      let next = lengthUs[at] < leastUs ? firstAbove(startUs, startUs[at] + leastUs, at + 1, to) : at + 1;
      if (next > at + 1 && lengthUs[next - 1] >= leastUs) next--;
      if (!names.has(name[at])) names.set(name[at], names.size);
      const endUs = startUs[next - 1] + lengthUs[next - 1];
      blocks.push(startUs[at] - zeroUs, endUs - zeroUs, next - at, names.get(name[at]) ?? 0, activity[at]);
      at = next;
    }
    return {
      label: depth > 0 ? '' : track === laidOut.mainTrack ? 'main thread' : tracks[track].label,
      blocks: Float64Array.from(blocks),
    };
  });
  return {
    rows,
    names: Array.from(names.keys(), (id) => laidOut.names[id].slice(0, MAX_NAME_LENGTH)),
    hiddenRows: laidOut.rows.length - shown.length,
  };
}

/** The main thread, the others, the streams and Python's calls. Folded, only the top of the busiest is left. */
function shownRows({ rows, tracks, mainTrack }: Rows, isOpen: boolean): Row[] {
  const placeOf = ({ track }: Row): number =>
    track === mainTrack ? 0 : 1 + ['thread', 'stream', 'python'].indexOf(tracks[track].place);
  const inOrder = rows.toSorted((a, b) => placeOf(a) - placeOf(b));
  const byTrack = [...groupBy(inOrder, ({ track }) => track).values()];
  const main = byTrack.shift() ?? [];
  const others = byTrack.sort(([a], [b]) => Number(placeOf(a) === 3) - Number(placeOf(b) === 3) || b.busyUs - a.busyUs);
  const tops = [main, ...others].flatMap((own) => own.slice(0, own === main ? FOLDED_MAIN_DEPTH : 1));
  const wanted = isOpen
    ? [...new Set([...tops, ...inOrder])].slice(0, MAX_ROWS.open)
    : tops.filter((row) => main.includes(row) || placeOf(row) < 3).slice(0, MAX_ROWS.folded);
  const isShown = new Set(wanted);
  return inOrder.filter((row) => isShown.has(row));
}
