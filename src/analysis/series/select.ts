/** Moves the k-th smallest of the first `count` values to index k, with none greater before it. No NaN is allowed. */
export function selectInPlace(values: Float64Array, count: number, k: number): number {
  let left = 0;
  let right = count - 1;
  while (left < right) {
    const pivot = values[k];
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i <= j) {
        const swapped = values[i];
        values[i++] = values[j];
        values[j--] = swapped;
      }
    }
    if (j < k) left = i;
    if (k < i) right = j;
  }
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
