import { UMAP } from 'umap-js';
import { LIMITS } from '../../format/limits';
import { graphSearch, type Metric, type Neighbour, neighbourGraphOf } from './neighbours';
import { asPart, forEachIndex, repeatableRandom, type Rows, type Work } from './vectors';

// umap-js builds its graph in one call, in maps with strings for keys, which 100,000 points would keep busy for a minute.
// So it lays out a sample, and each other point goes among its nearest in that sample.

export interface UmapOptions {
  axes: 2 | 3;
  neighbours: number;
  metric: Metric;
  /** The most rows that are laid out. */
  sampleSize?: number;
}

export const MIN_UMAP_ROWS = 4;
const EPOCHS = 300;
/** The reach of the library's own random start. */
const START_RADIUS = 10;
/** A neighbour that lies farther than this from the nearest is in another cluster, and between the two is nothing. */
const CLUSTER_REACH = 1.5;

/** Three coordinates for each row, as `start` has them: a layout from -1 to 1, from which this one sets out. */
export function* umapOf(rows: Rows, start: Float64Array, options: UmapOptions): Work<Float64Array> {
  const { axes, metric, sampleSize = LIMITS.umapPoints } = options;
  const random = repeatableRandom();
  const sampled = sampleOf(rows.length, sampleSize, random);
  const sample = sampled.map((row) => rows[row]);
  // UMAP counts a point among its own neighbours.
  const nNeighbors = Math.min(options.neighbours, sample.length - 1);
  const [graphDone, layoutDone] = sample.length < rows.length ? [0.2, 0.5] : [0.3, 1];
  const graph = yield* asPart(0, graphDone, neighbourGraphOf(sample, nNeighbors - 1, metric));

  const umap = new UMAP({ nComponents: axes, nNeighbors, nEpochs: EPOCHS, random });
  const farthest = graph.reduce((most, own) => Math.max(most, own[own.length - 1].distance), 0) || 1;
  umap.setPrecomputedKNN(
    graph.map((own, row) => [row, ...own.map(({ index }) => index)]),
    // The library goes over all the distances again for each point whose own are all 0.
    graph.map((own) => [0, ...own.map(({ distance }) => Math.max(1e-9, distance / farthest))]),
  );
  umap.initializeFit(sample.map(() => []));
  const layout = umap.getEmbedding();
  layout.forEach((place, at) => {
    for (let axis = 0; axis < axes; axis++)
      place[axis] = START_RADIUS * start[3 * sampled[at] + axis] + 0.01 * random();
  });
  for (let epoch = 0; epoch < EPOCHS; epoch = umap.step())
    yield graphDone + ((layoutDone - graphDone) * epoch) / EPOCHS;

  const positions = new Float64Array(3 * rows.length);
  layout.forEach((place, at) => positions.set(place, 3 * sampled[at]));
  if (sample.length === rows.length) return positions;
  const [search, isSampled] = [graphSearch(sample, graph, metric), new Set(sampled)];
  const place = (row: number): void => {
    if (!isSampled.has(row)) positions.set(placeAmong(search(rows[row]), layout), 3 * row);
  };
  yield* asPart(layoutDone, 1, forEachIndex(rows.length, 300 * rows[0].length, place));
  return positions;
}

/** `size` of the numbers below `count`, in order, each as likely as any other. */
function sampleOf(count: number, size: number, random: () => number): number[] {
  const chosen: number[] = [];
  for (let index = 0; index < count; index++) if (random() * (count - index) < size - chosen.length) chosen.push(index);
  return chosen;
}

/** The mean of the neighbours' places, in which the nearest count most. */
function placeAmong(nearest: Neighbour[], layout: number[][]): number[] {
  const [first, last] = [nearest[0], nearest[nearest.length - 1]];
  const home = layout[first.index];
  const shift = home.map(() => 0);
  let total = 0;
  for (const { index, distance } of nearest) {
    const offset = layout[index].map((at, axis) => at - home[axis]);
    if (Math.hypot(...offset) > CLUSTER_REACH) continue;
    const weight = Math.exp((-2 * (distance - first.distance)) / (last.distance - first.distance || 1));
    offset.forEach((part, axis) => (shift[axis] += weight * part));
    total += weight;
  }
  return home.map((at, axis) => at + shift[axis] / total);
}
