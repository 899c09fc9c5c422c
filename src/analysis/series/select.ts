import quickselect from 'quickselect';

/** Moves the k-th smallest of the first `count` values to index k, with none greater before it. No NaN is allowed. */
export function selectInPlace(values: Float64Array, count: number, k: number): number {
  // It only indexes its argument, but is typed for plain arrays.
  quickselect(values as unknown as number[], k, 0, count - 1);
  return values[k];
}

/** Interpolates between neighbours, as NumPy does. It reorders the first `count` values; NaN if there are none. */
export function quantileInPlace(values: Float64Array, count: number, q: number): number {
  if (count === 0) return NaN;
  const position = q * (count - 1);
  const k = Math.floor(position);
  const below = selectInPlace(values, count, k);
  if (position === k) return below;
  let above = Infinity;
  for (let i = k + 1; i < count; i++) if (values[i] < above) above = values[i];
  return above === below ? below : below + (above - below) * (position - k);
}
