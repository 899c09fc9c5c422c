import { deepStrictEqual, ok } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { pixelOn, reduceToPixels } from './reduce';
import { reduceArea } from './reduce-area';
import { drawableRange } from './scale';

/** Long lines come from a seed: what matters is where blocks, pieces and pixels meet, and not each number. */
const anyChart = fc.record({
  seed: fc.integer({ min: 1, max: 2 ** 31 - 2 }),
  length: fc.noBias(fc.integer({ min: 1, max: 700 })),
  origin: fc.constantFrom(0, -50, 1.7e9, 2 ** 52),
  gaps: fc.constantFrom([1], [0.1], [0, 1], [1, 1, 1, 1, 1, 500], [0]),
  oddShare: fc.constantFrom(0, 0.01, 0.5),
  cuts: fc.array(fc.nat(700), { maxLength: 3 }),
  zoom: fc.option(fc.tuple(fc.integer({ min: -5, max: 25 }), fc.integer({ min: -5, max: 25 }))),
  widthPx: fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 1000 })),
  isLogX: fc.boolean(),
  isLogY: fc.boolean(),
  isNarrow: fc.boolean(),
});

function build({ seed, length, origin, gaps, oddShare, cuts, zoom, widthPx, isLogX, isNarrow }) {
  const random = () => (seed = (seed * 48271) % (2 ** 31 - 1)) / 2 ** 31;
  const oneOf = (choices) => choices[Math.floor(random() * choices.length)];
  const x = new Float64Array(length).map(() => (origin += oneOf(gaps)));
  const y = new (isNarrow ? Float32Array : Float64Array)(length).map(() =>
    random() < oddShare ? oneOf([NaN, Infinity, -Infinity, 0, -1, 3e38, 1e-38]) : random(),
  );
  const edges = [...new Set([0, ...cuts.filter((cut) => cut < length), length])].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, i) => ({ x: x.subarray(edges[i], end), y: y.subarray(edges[i], end) }));
  const [min, max] = (zoom ?? [0, 20]).map((part) => x[0] + ((x[length - 1] - x[0]) * part) / 20).sort((a, b) => a - b);
  const range = drawableRange([isLogX && min <= 0 ? 0.05 : min, max], isLogX);
  return { x, y, pieces, axis: { range, isLog: isLogX, widthPx } };
}

/** The plain loop: the first, least, greatest and last value of each pixel. */
function byPixel(points, axis) {
  const pixelOf = pixelOn(axis);
  const pixels = new Map();
  for (const [x, y] of points) {
    if (x < axis.range[0] || x > axis.range[1]) continue;
    const [first, min, max] = pixels.get(pixelOf(x)) ?? [y, y, y];
    pixels.set(pixelOf(x), [first, Math.min(min, y), Math.max(max, y), y]);
  }
  return pixels;
}

const rowsOf = (flat, width) =>
  Array.from({ length: flat.length / width }, (_, i) => [...flat.subarray(i * width, (i + 1) * width)]);

it('gives each pixel the first, least, greatest and last value that a plain loop finds', () => {
  fc.assert(
    fc.property(anyChart, (chart) => {
      const { x, y, pieces, axis } = build(chart);
      const inView = Array.from(x, (at, i) => [at, y[i]]).filter(([at]) => at >= axis.range[0] && at <= axis.range[1]);
      const finite = inView.filter(([, value]) => Number.isFinite(value));
      const drawn = finite.filter(([, value]) => !chart.isLogY || value > 0);
      const { vertices, count, omitted, yRange, nonFiniteXs } = reduceToPixels(pieces, axis, chart.isLogY);
      const kept = rowsOf(vertices, 2).filter(([, value]) => !Number.isNaN(value));
      deepStrictEqual(byPixel(kept, axis), byPixel(drawn, axis));
      const values = drawn.map(([, value]) => value);
      deepStrictEqual([count, omitted], [drawn.length, finite.length - drawn.length]);
      deepStrictEqual(yRange, [Math.min(...values), Math.max(...values)]);
      const failed = inView.filter(([, value]) => !Number.isFinite(value));
      deepStrictEqual(nonFiniteXs.map(pixelOn(axis)), [...byPixel(failed, axis).keys()]);
      ok(vertices.length <= 12 * (axis.widthPx + 2));
    }),
  );
});

it('gives each pixel of an area the extremes that a plain loop finds', () => {
  fc.assert(
    fc.property(anyChart, (chart) => {
      const { x, y, axis } = build(chart);
      const high = y.map((value) => value + 1);
      const spans = rowsOf(reduceArea({ x, low: y, high }, axis, false).spans, 3).filter(
        ([, low]) => !Number.isNaN(low),
      );
      const rows = Array.from(x, (at, i) => [at, y[i], high[i]]).filter(([, low]) => Number.isFinite(low));
      const extremes = (some) =>
        [
          ...byPixel(
            some.flatMap(([at, ...ends]) => ends.map((end) => [at, end])),
            axis,
          ),
        ].map(([pixel, [, min, max]]) => [pixel, min, max]);
      deepStrictEqual(extremes(spans), extremes(rows));
    }),
  );
});
