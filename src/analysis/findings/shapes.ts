// Fits a rank's gaps to the others with a jump or a slope, by least squares. The gaps must hold no NaN.

/** A gap that jumps at `from`, and falls back at `to` unless that is the end. */
export interface Shift {
  from: number;
  to: number;
  /** The sum of squares that the shape accounts for. */
  explained: number;
}

/** A gap that is flat until `from`, then a straight slope. */
export interface Slope {
  from: number;
  base: number;
  perWindow: number;
  explained: number;
}

/** A jump towards the other ranks is a recovery, and is passed over. */
export function fitShift(gaps: Float64Array, minLength: number): Shift | undefined {
  const count = gaps.length;
  const total = gaps.reduce((sum, gap) => sum + gap, 0);
  let best: Shift | undefined;
  for (let from = 1; from + minLength <= count; from++) {
    for (let to = from + 1, sum = gaps[from]; to <= count; sum += gaps[to++] ?? 0) {
      const length = to - from;
      const inside = sum / length;
      const outside = (total - sum) / (count - length);
      const explained = ((inside - outside) * (inside - outside) * length * (count - length)) / count;
      if (length < minLength || explained <= (best?.explained ?? 0) || isRecovery(outside, inside)) continue;
      best = { from, to, explained };
    }
  }
  return best;
}

export function isRecovery(gapBefore: number, gapAfter: number): boolean {
  return Math.abs(gapAfter) < Math.abs(gapBefore) / 2;
}

export function fitSlope(gaps: Float64Array, minLength: number): Slope | undefined {
  const count = gaps.length;
  const mean = gaps.reduce((sum, gap) => sum + gap, 0) / count;
  let best: Slope | undefined;
  for (let from = count - 1, tail = 0, product = 0; from >= 0; from--) {
    // The ramp is 0 before `from`, then 1, 2, 3 and so on; `product` is its dot product with the centred gaps.
    tail += gaps[from] - mean;
    product += tail;
    const length = count - from;
    const rampSum = (length * (length + 1)) / 2;
    const perWindow = product / ((rampSum * (2 * length + 1)) / 3 - (rampSum * rampSum) / count);
    const explained = perWindow * product;
    if (length >= minLength && explained > (best?.explained ?? 0)) {
      best = { from, base: mean - (perWindow * rampSum) / count, perWindow, explained };
    }
  }
  return best;
}
