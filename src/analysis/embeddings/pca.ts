import { combine, type Eigenpair, eigenpairsOf, extendBasis } from './eigen';
import { addScaled, asPart, dot, forEachIndex, meanOf, repeatableRandom, type Rows, type Work } from './vectors';

// The three main axes of all the points, by block Lanczos. The covariance is never formed, since that costs the square of
// the dimensions. A block of three finds axes that share a variance, as those of a circle do.

export interface Pca {
  /** Three coordinates for each row. */
  positions: Float64Array;
  /** The share of the whole variance along each of the three axes. */
  explained: number[];
}

const AXES = 3;
const MAX_PASSES = 40;
/** An axis is found when its residual is this share of its variance. That variance is then off by about the square. */
const TOLERANCE = 1e-4;

export function* pcaOf(rows: Rows): Work<Pca> {
  const mean = yield* asPart(0, 0.03, meanOf(rows));
  const random = repeatableRandom();
  const [basis, products, reduced]: [Float64Array[], Float64Array[], number[][]] = [[], [], []];
  let candidates: Float64Array[] = Array.from({ length: AXES }, () => mean.map(() => random() - 0.5));
  let [axes, total, done]: [Eigenpair[], number, number] = [[], 0, 0.03];
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const block = extendBasis(basis, candidates);
    if (block.length === 0) break;
    // How many passes it takes is not known, so each has a share of what is left.
    const scattered = yield* asPart(done, (done += (0.95 - done) / 8), scatterTimes(rows, mean, block));
    total = scattered.total;
    for (const product of scattered.products.slice(0, block.length)) {
      const column = products.push(product) - 1;
      reduced[column] = [];
      for (let row = 0; row <= column; row++) reduced[row][column] = reduced[column][row] = dot(basis[row], product);
    }
    const best = eigenpairsOf(reduced).slice(0, AXES);
    axes = best.map(({ value, vector }) => ({ value, vector: combine(basis, vector) }));
    candidates = best.flatMap(({ value, vector }, at) => {
      const residual = combine(products, vector);
      addScaled(residual, -value, axes[at].vector);
      return Math.sqrt(dot(residual, residual)) > TOLERANCE * value + 1e-12 * total ? [residual] : [];
    });
  }
  const positions = new Float64Array(AXES * rows.length);
  const offsets = axes.map(({ vector }) => dot(mean, vector));
  const project = (row: number): void =>
    axes.forEach(({ vector }, axis) => (positions[AXES * row + axis] = dot(rows[row], vector) - offsets[axis]));
  if (total > 0) yield* asPart(done, 1, forEachIndex(rows.length, AXES * mean.length, project));
  pointTailsForward(positions);
  const explained = Array.from({ length: AXES }, (_, axis) => Math.max(0, axes[axis]?.value / total) || 0);
  return { positions, explained };
}

/** The centred rows' scatter matrix times up to three vectors, and its trace, in one pass. */
function* scatterTimes(
  rows: Rows,
  mean: Float64Array,
  [u, v = u, w = u]: Float64Array[],
): Work<{ products: Float64Array[]; total: number }> {
  const [timesU, timesV, timesW] = [u, v, w].map(() => new Float64Array(mean.length));
  let total = 0;
  yield* forEachIndex(rows.length, 6 * mean.length, (index) => {
    const row = rows[index];
    let alongU = 0,
      alongV = 0,
      alongW = 0,
      square = 0;
    for (let i = 0; i < row.length; i++) {
      const centered = row[i] - mean[i];
      alongU += centered * u[i];
      alongV += centered * v[i];
      alongW += centered * w[i];
      square += centered * centered;
    }
    for (let i = 0; i < row.length; i++) {
      const centered = row[i] - mean[i];
      timesU[i] += alongU * centered;
      timesV[i] += alongV * centered;
      timesW[i] += alongW * centered;
    }
    total += square;
  });
  return { products: [timesU, timesV, timesW], total };
}

/** An axis has no direction of its own. With its longer tail forward, like data gives a like picture. */
function pointTailsForward(positions: Float64Array): void {
  for (let axis = 0; axis < AXES; axis++) {
    let skew = 0;
    for (let at = axis; at < positions.length; at += AXES) skew += positions[at] * positions[at] * positions[at];
    if (skew < 0) for (let at = axis; at < positions.length; at += AXES) positions[at] *= -1;
  }
}
