import fc from 'fast-check';
import { expect, it } from 'vitest';
import { coloringOf, RAMP_END, UNCOLORED } from './coloring';
import { eigenpairsOf } from './eigen';
import { fitted, turnedTowards } from './layouts';
import { DISTANCES, METRICS, nearestTo, neighbourGraphOf } from './neighbours';
import { pcaOf } from './pca';
import { umapOf } from './umap';
import { sphereized } from './vectors';
import { finished } from '../testing/finished';

const rowsOf = (minLength: number, maxDimensions = 12): fc.Arbitrary<Float32Array[]> =>
  fc
    .integer({ min: 1, max: maxDimensions })
    .chain((length) => {
      const row = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: length, maxLength: length });
      return fc.tuple(fc.array(row, { minLength, maxLength: 24 }), fc.constantFrom(1, 1e-20, 1e20));
    })
    .map(([rows, scale]) => rows.map((row) => Float32Array.from(row, (part) => scale * part)));

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

it('PCA finds the greatest eigenvalues of the whole covariance, and spreads the points by them', () => {
  fc.assert(
    fc.property(rowsOf(1), (rows) => {
      const columns = Array.from(rows[0], (_, at) =>
        rows.map((row) => row[at] - sum(rows.map((each) => each[at])) / rows.length),
      );
      const scatter = columns.map((a) => columns.map((b) => sum(a.map((part, at) => part * b[at]))));
      const total = sum(scatter.map((row, at) => row[at])) || Infinity;
      const { explained, positions } = finished(pcaOf(rows));
      for (const axis of [0, 1, 2]) {
        expect(explained[axis]).toBeCloseTo((eigenpairsOf(scatter)[axis]?.value ?? 0) / total, 5);
        expect(sum(rows.map((_, row) => positions[3 * row + axis] ** 2)) / total).toBeCloseTo(explained[axis], 5);
      }
    }),
  );
});

it('the nearest are those that a sort of all distances gives, alone and in the graph', () => {
  fc.assert(
    fc.property(rowsOf(2), fc.constantFrom(...METRICS), fc.boolean(), (raw, metric, isSphereized) => {
      const rows = isSphereized ? finished(sphereized(raw)) : raw;
      const all = rows.map((row, index) => ({ index, distance: DISTANCES[metric](rows[0], row) })).slice(1);
      const sorted = all.sort((a, b) => a.distance - b.distance).slice(0, 5);
      expect(sorted.every(({ distance }) => distance >= 0)).toBe(true);
      expect(finished(nearestTo(rows, 0, 5, metric))).toEqual(sorted);
      const scale = (metric === 'euclidean' && Math.max(...rows.map((row) => Math.hypot(...row)))) || 1;
      finished(neighbourGraphOf(rows, 5, metric))[0].forEach(({ distance }, at) =>
        expect(distance / scale).toBeCloseTo(sorted[at].distance / scale, 6),
      );
    }),
  );
});

it('a layout that was turned and mirrored is turned back, and no target changes a distance in it', () => {
  const layouts = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 30, maxLength: 30 });
  fc.assert(
    fc.property(layouts, layouts, fc.constantFrom(2, 3), fc.integer({ min: 0, max: 6 }), (a, b, axes, angle) => {
      const [target, other] = [a, b].map((numbers) => fitted(Float64Array.from(numbers), axes));
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const moved = target.map((own, at) =>
        at % 3 === 0 ? cos * own + sin * target[at + 1] : at % 3 === 1 ? sin * target[at - 1] - cos * own : own,
      );
      turnedTowards(moved, target, axes).forEach((part, at) => expect(part).toBeCloseTo(target[at], 5));
      const span = (layout: Float64Array): number => Math.hypot(...[0, 1, 2].map((at) => layout[at] - layout[at + 3]));
      expect(span(turnedTowards(other, target, axes))).toBeCloseTo(span(other), 6);
    }),
  );
});

it('UMAP gives every point a place, however alike they are', () => {
  fc.assert(
    fc.property(rowsOf(4, 2), fc.constantFrom(...METRICS), fc.constantFrom(2, 4), (rows, metric, neighbours) => {
      const start = fitted(finished(pcaOf(rows)).positions, 2);
      const layout = finished(umapOf(rows, start, { axes: 2, metric, neighbours, sampleSize: 5 }));
      expect(layout.filter(Number.isFinite)).toHaveLength(3 * rows.length);
    }),
    // The library takes a while to set itself up.
    { numRuns: Math.ceil((fc.readConfigureGlobal().numRuns ?? 0) / 10) },
  );
});

it('every cell has the colour that the legend gives it, or is counted as having none', () => {
  const cell = fc.oneof(
    fc.constantFrom('', 'nan', 'inf', '1e308', '-1e308', '0x10', 'a'),
    fc.nat(30).map(String),
    fc.float().map(String),
  );
  fc.assert(
    fc.property(fc.array(cell), fc.array(cell), (cells, others) => {
      const { legend, codes } = coloringOf(cells, others);
      const uncolored = legend.missing + (legend.kind === 'classes' ? legend.others : 0);
      expect(codes.filter((code) => code === UNCOLORED)).toHaveLength(uncolored);
      cells.forEach((own, at) => {
        if (legend.kind === 'classes') expect(legend.classes[codes[at]]?.name ?? '').toBe(own);
        else if (own !== '' && Number(own) === legend.high && legend.low < legend.high)
          expect(codes[at]).toBe(RAMP_END);
      });
    }),
  );
});
