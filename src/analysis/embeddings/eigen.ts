import { addScaled, dot } from './vectors';

export interface Eigenpair {
  value: number;
  vector: Float64Array;
}

const MAX_SWEEPS = 30;

export const identity = (size: number): Float64Array[] =>
  Array.from({ length: size }, (_, row) => new Float64Array(size).fill(1, row, row + 1));

/** Of a small symmetric matrix, the greatest first, by Jacobi's rotations. */
export function eigenpairsOf(symmetric: readonly ArrayLike<number>[]): Eigenpair[] {
  const matrix = symmetric.map((row) => Float64Array.from(row));
  const vectors = identity(matrix.length);
  const negligible = 1e-14 * Math.sqrt(matrix.reduce((sum, row) => sum + dot(row, row), 0));
  for (let sweep = 0, hasTurned = true; hasTurned && sweep < MAX_SWEEPS; sweep++) {
    hasTurned = false;
    for (let p = 0; p < matrix.length; p++) {
      for (let q = p + 1; q < matrix.length; q++) {
        if (Math.abs(matrix[p][q]) <= negligible) continue;
        hasTurned = true;
        const angle = Math.atan((2 * matrix[p][q]) / (matrix[q][q] - matrix[p][p])) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        rotate(matrix[p], matrix[q], cos, sin);
        rotate(vectors[p], vectors[q], cos, sin);
        for (const row of matrix) {
          const first = row[p];
          row[p] = cos * first - sin * row[q];
          row[q] = sin * first + cos * row[q];
        }
      }
    }
  }
  return vectors.map((vector, at) => ({ value: matrix[at][at], vector })).sort((a, b) => b.value - a.value);
}

function rotate(a: Float64Array, b: Float64Array, cos: number, sin: number): void {
  for (let i = 0; i < a.length; i++) {
    const first = a[i];
    a[i] = cos * first - sin * b[i];
    b[i] = sin * first + cos * b[i];
  }
}

/** The sum of the vectors, each times its weight. */
export function combine(vectors: readonly Float64Array[], weights: ArrayLike<number>): Float64Array {
  const sum = new Float64Array(vectors[0].length);
  vectors.forEach((vector, at) => addScaled(sum, weights[at], vector));
  return sum;
}

/** Adds to an orthonormal basis what is new in each candidate, and gives the vectors that it added. */
export function extendBasis(basis: Float64Array[], candidates: readonly Float64Array[]): Float64Array[] {
  const known = basis.length;
  for (const candidate of candidates) {
    const rest = candidate.slice();
    // The second round takes out what rounding left in the first.
    for (let round = 0; round < 2; round++) for (const other of basis) addScaled(rest, -dot(rest, other), other);
    const length = Math.sqrt(dot(rest, rest));
    if (length > 1e-8 * Math.sqrt(dot(candidate, candidate))) basis.push(rest.map((part) => part / length));
  }
  return basis.slice(known);
}
