/** Stretches of time that do not touch, in order: a start, its end, the next start, and so on. */
export type Intervals = number[];

/** Adds a stretch that starts no earlier than any before it. */
export function extend(intervals: Intervals, start: number, end: number): void {
  const last = intervals.length - 1;
  if (last > 0 && start <= intervals[last]) intervals[last] = Math.max(intervals[last], end);
  else if (end > start) intervals.push(start, end);
}

export function unionOf(a: Intervals, b: Intervals): Intervals {
  const union: Intervals = [];
  for (let inA = 0, inB = 0; inA < a.length || inB < b.length;) {
    if (inB >= b.length || a[inA] <= b[inB]) extend(union, a[inA++], a[inA++]);
    else extend(union, b[inB++], b[inB++]);
  }
  return union;
}

export function without(kept: Intervals, removed: Intervals): Intervals {
  const rest: Intervals = [];
  for (let inKept = 0, next = 0; inKept < kept.length; inKept += 2) {
    let start = kept[inKept];
    const end = kept[inKept + 1];
    while (next < removed.length && removed[next + 1] <= start) next += 2;
    for (let at = next; at < removed.length && removed[at] < end; at += 2) {
      extend(rest, start, removed[at]);
      start = removed[at + 1];
    }
    if (start < end) extend(rest, start, end);
  }
  return rest;
}

/** The first index from `from` whose value is above the bound, in ascending values. */
export function firstAbove(values: ArrayLike<number>, bound: number, from = 0, to = values.length): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How much of them lies between two times. */
export function lengthOf(intervals: Intervals, from = -Infinity, to = Infinity): number {
  let length = 0;
  for (let at = firstAbove(intervals, from) & ~1; at < intervals.length && intervals[at] < to; at += 2)
    length += Math.max(0, Math.min(to, intervals[at + 1]) - Math.max(from, intervals[at]));
  return length;
}
