import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bucketsOf, densitiesOf, mergeNarrow, percentilesOf, totalOf } from './histograms';

const bucketsBetween = (edges, counts) =>
  bucketsOf({ low: edges[0], high: edges.at(-1), innerEdges: edges.slice(1, -1), counts });

it('draws an even spread flat, however unequal its buckets', () => {
  const densities = densitiesOf(bucketsBetween([0, 1, 3, 7, 15], [10, 20, 40, 80]), [0, 15], 6);
  for (const density of densities) expect(density).toBeCloseTo(1 / 15, 12);
});

it('gives TensorBoard’s percentiles', () => {
  expect(percentilesOf(bucketsBetween([0, 1, 3, 7, 15], [10, 20, 40, 80]))).toEqual(
    [0, 1.002, 2.3805, 4.6275, 7.5, 10.3725, 12.6195, 13.998, 15].map((value) => expect.closeTo(value, 9)),
  );
});

it('leaves out what cannot be drawn', () => {
  expect(bucketsBetween([NaN, 1, 2, 3, 4, Infinity], [5, NaN, 0, 6, 7])).toEqual([{ left: 3, right: 4, count: 6 }]);
  expect(percentilesOf([]).every(Number.isNaN)).toBe(true);
});

it('keeps an area of 1 in bins, and every count in bars that do not overlap', () => {
  const anyBuckets = fc.array(fc.tuple(fc.constantFrom(0, 1e-12, 0.3, 1, 40), fc.integer({ min: 1, max: 99 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(anyBuckets, fc.integer({ min: 1, max: 80 }), (widths, bins) => {
      let edge = -3;
      const edges = [edge, ...widths.map(([width]) => (edge += width))];
      const buckets = bucketsBetween(
        edges,
        widths.map(([, count]) => count),
      );
      const width = (edge + 4) / bins;
      expect(
        densitiesOf(buckets, [-3, edge + 1], bins).reduce((area, density) => area + density * width, 0),
      ).toBeCloseTo(1, 9);
      const bars = mergeNarrow(buckets, width);
      expect(totalOf(bars)).toBe(totalOf(buckets));
      expect(
        bars.every(({ left, right }, i) => right - left > width - 1e-9 && !(right - 1e-9 > bars[i + 1]?.left)),
      ).toBe(true);
    }),
  );
});
