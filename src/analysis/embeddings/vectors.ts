export type Vector = Float32Array | Float64Array;
export type Rows = readonly Float32Array[];

/** Long work. It yields often, each time with the share of it that is done. */
export type Work<Result> = Generator<number, Result>;

/** Looking at the clock costs as much as a few hundred multiplications, so work yields after about this many. */
const NUMBERS_PER_YIELD = 100_000;

/** Calls `visit` for each index below `count`. `cost` is about the numbers that a call reads. */
export function* forEachIndex(count: number, cost: number, visit: (index: number) => void): Work<void> {
  const batch = Math.ceil(NUMBERS_PER_YIELD / Math.max(1, cost));
  for (let start = 0; start < count; start += batch) {
    const end = Math.min(count, start + batch);
    for (let index = start; index < end; index++) visit(index);
    yield end / count;
  }
}

/** The same work, as the stretch from `from` to `to` of a larger one. */
export function* asPart<Result>(from: number, to: number, work: Work<Result>): Work<Result> {
  for (let next = work.next(); ; next = work.next()) {
    if (next.done) return next.value;
    yield from + (to - from) * next.value;
  }
}

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function addScaled(sum: Float64Array, factor: number, vector: Vector): void {
  for (let i = 0; i < sum.length; i++) sum[i] += factor * vector[i];
}

export function* meanOf(rows: Rows): Work<Float64Array> {
  const sum = new Float64Array(rows[0].length);
  yield* forEachIndex(rows.length, sum.length, (index) => addScaled(sum, 1, rows[index]));
  return sum.map((total) => total / rows.length);
}

/** Less their mean, and each scaled to length 1, as TensorBoard's "sphereize" does. */
export function* sphereized(rows: Rows): Work<Float32Array[]> {
  const mean = yield* asPart(0, 0.3, meanOf(rows));
  const [all, centered] = [new Float32Array(rows.length * mean.length), new Float64Array(mean.length)];
  const result: Float32Array[] = [];
  const scale = (index: number): void => {
    const row = (result[index] = all.subarray(index * mean.length, (index + 1) * mean.length));
    centered.set(rows[index]);
    addScaled(centered, -1, mean);
    const length = Math.sqrt(dot(centered, centered)) || 1;
    for (let i = 0; i < row.length; i++) row[i] = centered[i] / length;
  };
  yield* asPart(0.3, 1, forEachIndex(rows.length, 3 * mean.length, scale));
  return result;
}

/** From 0 to 1, and the same numbers each time, so that a link shows everyone the same picture. A xorshift. */
export function repeatableRandom(): () => number {
  let state = 0x2545f491;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
