import { forEachIndex, type Rows, type Work } from './vectors';

export const METRICS = ['cosine', 'euclidean'] as const;
export type Metric = (typeof METRICS)[number];

export interface Neighbour {
  index: number;
  distance: number;
}

/** Cosine distance is 1 less the cosine. A point at the origin has no direction, and is at 1 from every other. */
export const DISTANCES: Record<Metric, (a: Float32Array, b: Float32Array) => number> = {
  cosine(a, b) {
    let across = 0,
      ofA = 0,
      ofB = 0;
    for (let i = 0; i < a.length; i++) {
      across += a[i] * b[i];
      ofA += a[i] * a[i];
      ofB += b[i] * b[i];
    }
    return Math.max(0, 1 - (across / Math.sqrt(ofA * ofB) || 0));
  },
  euclidean(a, b) {
    let sum = 0;
    for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return Math.sqrt(sum);
  },
};

/** Keeps in `nearest` the `most` nearest that were offered, in order. Of two as near, the earlier comes first. */
export function offer(nearest: Neighbour[], most: number, index: number, distance: number): void {
  let at = nearest.length;
  while (at > 0 && nearest[at - 1].distance > distance) at--;
  if (at >= most) return;
  nearest.splice(at, 0, { index, distance });
  if (nearest.length > most) nearest.pop();
}

/** The others that are nearest to one row, exactly. */
export function* nearestTo(rows: Rows, row: number, count: number, metric: Metric): Work<Neighbour[]> {
  const nearest: Neighbour[] = [];
  yield* forEachIndex(rows.length, rows[row].length, (other) => {
    if (other !== row) offer(nearest, count, other, DISTANCES[metric](rows[row], rows[other]));
  });
  return nearest;
}

/** Gives the distances from a point to rows, faster than `DISTANCES` and with fewer exact digits. */
function measureTo(rows: Rows, metric: Metric): (point: Float32Array) => (row: number) => number {
  const squares = Float64Array.from(rows, (row) => dotOfRows(row, row));
  return (point) => {
    const square = dotOfRows(point, point);
    return (row) => {
      const across = dotOfRows(point, rows[row]);
      if (metric === 'cosine') return Math.max(0, 1 - (across / Math.sqrt(square * squares[row]) || 0));
      return Math.sqrt(Math.max(0, square + squares[row] - 2 * across));
    };
  };
}

/** Nearly all of UMAP's time is spent here. With four sums, no addition waits for the one before. */
function dotOfRows(a: Float32Array, b: Float32Array): number {
  const { length } = a;
  let first = 0,
    second = 0,
    third = 0,
    fourth = 0,
    i = 0;
  for (; i + 3 < length; i += 4) {
    first += a[i] * b[i];
    second += a[i + 1] * b[i + 1];
    third += a[i + 2] * b[i + 2];
    fourth += a[i + 3] * b[i + 3];
  }
  for (; i < length; i++) first += a[i] * b[i];
  return first + second + third + fourth;
}

/** Every row's nearest. */
export function* neighbourGraphOf(rows: Rows, count: number, metric: Metric): Work<Neighbour[][]> {
  const graph = rows.map((): Neighbour[] => []);
  const measureFrom = measureTo(rows, metric);
  for (let row = 1; row < rows.length; row++) {
    const distanceTo = measureFrom(rows[row]);
    const compared = forEachIndex(row, rows[row].length, (other) => {
      const distance = distanceTo(other);
      offer(graph[row], count, other, distance);
      offer(graph[other], count, row, distance);
    });
    for (const share of compared) yield ((row + share) / rows.length) ** 2;
  }
  return graph;
}

/** How many of the nearest so far a search goes on from. */
const SEARCH_WIDTH = 8;

/**
 * Gives a search for the rows nearest to a new point, which walks their graph and so may miss one. Every row is within
 * two steps of a start, so no cluster is out of its reach.
 */
export function graphSearch(rows: Rows, graph: Neighbour[][], metric: Metric): (point: Float32Array) => Neighbour[] {
  const [starts, isCovered]: [number[], Uint8Array] = [[], new Uint8Array(rows.length)];
  const links = graph.map((own) => own.map(({ index }) => index));
  graph.forEach((own, row) => own.slice(0, SEARCH_WIDTH).forEach(({ index }) => links[index].push(row)));
  links.forEach((own, row) => {
    if (isCovered[row]) return;
    starts.push(row);
    for (const near of own) for (const next of [near, ...links[near]]) isCovered[next] = 1;
  });
  // Each holds the number of the last search that did so.
  const [measured, followed] = [new Uint32Array(rows.length), new Uint32Array(rows.length)];
  const measureFrom = measureTo(rows, metric);
  let search = 0;
  return (point) => {
    const distanceTo = measureFrom(point);
    const nearest: Neighbour[] = [];
    search++;
    for (let next = starts; ;) {
      for (const row of next) {
        if (measured[row] !== search) offer(nearest, SEARCH_WIDTH, row, distanceTo(row));
        measured[row] = search;
      }
      const open = nearest.find(({ index }) => followed[index] !== search);
      if (!open) return nearest;
      followed[open.index] = search;
      next = links[open.index];
    }
  };
}
