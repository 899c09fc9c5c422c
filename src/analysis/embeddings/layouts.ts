import { combine, eigenpairsOf, extendBasis, identity } from './eigen';
import { addScaled, dot } from './vectors';

// A layout has three coordinates for each point, of which a flat one's last is 0. A point without a place has NaN.

/** Without the coordinates beyond `axes`, and moved and scaled to lie from -1 to 1: in 3D, however it is then turned. */
export function fitted(layout: Float64Array, axes: number): Float64Array {
  const result = new Float64Array(layout.length);
  for (let axis = 0; axis < axes; axis++) {
    let [low, high] = [Infinity, -Infinity];
    for (let at = axis; at < layout.length; at += 3) {
      if (layout[at] < low) low = layout[at];
      if (layout[at] > high) high = layout[at];
    }
    for (let at = axis; at < layout.length; at += 3) result[at] = layout[at] - (low + high) / 2;
  }
  let farthest = 0;
  for (let at = 0; at < result.length; at += 3) {
    const [x, y, z] = [result[at] ** 2, result[at + 1] ** 2, result[at + 2] ** 2];
    const square = axes === 2 ? Math.max(x, y) : x + y + z;
    if (square > farthest) farthest = square;
  }
  const radius = Math.sqrt(farthest) || 1;
  return result.map((coordinate) => coordinate / radius);
}

/** Turned and mirrored to lie as near to `target` as it can, which changes no distance in it: Procrustes' problem. */
export function turnedTowards(layout: Float64Array, target: Float64Array, axes: number): Float64Array {
  const [mean, sum] = [new Float64Array(axes), new Float64Array(axes)];
  // Row i is the sum of the layout's points, each times its target's coordinate i.
  const cross = identity(axes).map((row) => row.fill(0));
  let pairs = 0;
  for (let at = 0; at < layout.length; at += 3) {
    if (Number.isNaN(layout[at] + target[at])) continue;
    pairs++;
    for (let i = 0; i < axes; i++) {
      mean[i] += layout[at + i];
      sum[i] += target[at + i];
      for (let j = 0; j < axes; j++) cross[i][j] += target[at + i] * layout[at + j];
    }
  }
  if (pairs === 0) return layout;
  cross.forEach((row, i) => addScaled(row, -sum[i] / pairs, mean));
  // Its singular vectors. Where the points span fewer axes, any that complete the basis will do.
  const to = eigenpairsOf(cross.map((a) => cross.map((b) => dot(a, b)))).map(({ vector }) => vector);
  const from = extendBasis([], [...to.map((vector) => combine(cross, vector)), ...to]);
  const turn = to.map((_, i) =>
    combine(
      from,
      to.map((vector) => vector[i]),
    ),
  );
  const result = new Float64Array(layout.length);
  for (let at = 0; at < layout.length; at += 3)
    for (let i = 0; i < axes; i++) for (let j = 0; j < axes; j++) result[at + i] += turn[i][j] * layout[at + j];
  return result;
}

/** For each of `labels`, the centre of the layout's points that have the same. */
export function centersByLabel(layout: Float64Array, own: readonly string[], labels: readonly string[]): Float64Array {
  const sums = new Map<string, number[]>();
  own.forEach((label, point) => {
    if (!Number.isFinite(layout[3 * point])) return;
    const sum = sums.get(label) ?? [0, 0, 0, 0];
    for (let axis = 0; axis < 3; axis++) sum[axis] += layout[3 * point + axis];
    sum[3]++;
    sums.set(label, sum);
  });
  return new Float64Array(3 * labels.length).map((_, at) => {
    const sum = sums.get(labels[Math.floor(at / 3)]);
    return sum ? sum[at % 3] / sum[3] : NaN;
  });
}
