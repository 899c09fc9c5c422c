import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scalarLog, span, START_TIME } from '../format/testing/write-log';
import { joinColumns } from './columns';
import { buildLine as lineOf, stretchesIn } from './line';
import { asOneRun } from './testing/model-of';

/** Each file is its steps and the second at which it starts. A point's value is 1000 x its file + its place there. */
function resolved(...files) {
  const logs = files.map(([steps, start], file) => [
    `tfevents.${file}`,
    scalarLog(steps, { loss: (_, index) => 1000 * file + index }, START_TIME + start),
  ]);
  return lineOf(asOneRun(Object.fromEntries(logs), [300]), 'loss');
}
const column = (stretches, name) => stretches.map(({ pieces }) => [...joinColumns(pieces)[name]]);

function buildLine(...files) {
  const { solid, replaced, restarts } = resolved(...files);
  return { solid: column(solid, 'step'), replaced: column(replaced, 'step'), restarts };
}
const plain = (...solid) => ({ solid, replaced: [], restarts: [] });

describe('a restart', () => {
  const RESTARTED = { solid: [span(0, 60)], replaced: [span(30, 40)], restarts: [30] };

  it('in a later file replaces the stretch that it goes over', () => {
    const files = [
      [span(0, 40), 0],
      [span(30, 60), 100],
    ];
    expect(buildLine(...files)).toEqual(RESTARTED);
    expect(column(resolved(...files).solid, 'value')).toEqual([[...span(0, 30), ...span(1000, 1030)]]);
  });

  it('is ordered by time, and not by name', () => {
    expect(buildLine([span(30, 60), 100], [span(0, 40), 0])).toEqual(RESTARTED);
  });

  it('within a file does the same', () => {
    expect(buildLine([[...span(0, 40), ...span(30, 60)], 0])).toEqual(RESTARTED);
  });

  it('is seen even if it logs at other steps than before', () => {
    expect(buildLine([[...span(0, 400, 10), ...span(205, 600, 10)], 0]).restarts).toEqual([205]);
  });

  it('that repeats no step is no restart', () => {
    expect(buildLine([span(0, 40), 0], [span(40, 60), 100])).toEqual(plain(span(0, 60)));
  });
});

describe('files whose wall times overlap', () => {
  it('make one line, merged by step', () => {
    expect(buildLine([span(0, 20, 2), 0], [span(1, 20, 2), 0.5])).toEqual(plain(span(0, 20)));
  });

  it('make a line each, named by file, if they share steps', () => {
    const files = [0, 0.5].map((start) => [span(0, 20), start]);
    expect(buildLine(...files)).toEqual(plain(span(0, 20), span(0, 20)));
    expect(resolved(...files).solid.map(({ label }) => label)).toEqual(['tfevents.0', 'tfevents.1']);
  });

  it('name each pass apart', () => {
    const { solid } = resolved([[0, 1, 2, 0, 1, 2], 0], [[0, 1, 2], 0.5]);
    expect(solid.map(({ label }) => label)).toEqual(['tfevents.0, pass 1', 'tfevents.0, pass 2', 'tfevents.1']);
  });
});

it('draws a solid segment for each pass of a counter that goes back to its start', () => {
  expect(buildLine([[...span(0, 5), ...span(0, 5), 0], 0])).toEqual(plain(span(0, 5), span(0, 5), [0]));
});

it.each([[[3, 1, 2, 0, 5, 4]], [[0, 1, 2, 2, 3]], [[0, 1, 2, 3, 2, 4]], [[5, 4, 3, 2, 1, 0]], [[0, 1, 2, 3, -1]]])(
  'puts %j in step order with no restart',
  (steps) => {
    expect(buildLine([steps, 0])).toEqual(plain(steps.toSorted((a, b) => a - b)));
  },
);

it('keeps the order written where every point has the same step', () => {
  const { solid, isOrdinal } = resolved([[-1, -1], 100], [[-1, -1, -1], 0]);
  expect([isOrdinal, column(solid, 'value')]).toEqual([true, [[1000, 1001, 1002, 0, 1]]]);
  expect(resolved([[-1], 0]).isOrdinal).toBe(false);
});

it('puts every point of any log in exactly one stretch, in step order', () => {
  const climb = fc.tuple(fc.integer({ min: -2, max: 30 }), fc.integer({ min: 1, max: 12 }), fc.nat(3));
  const steps = fc
    .array(climb, { minLength: 1, maxLength: 5 })
    .map((climbs) => climbs.flatMap(([from, count, stride]) => span(0, count).map((index) => from + index * stride)));
  const files = fc.array(fc.tuple(steps, fc.constantFrom(0, 3, 100, 103, 200, NaN)), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(files, (written) => {
      const stretches = stretchesIn(resolved(...written));
      const values = written.flatMap(([own], file) => own.map((_, index) => 1000 * file + index));
      const inOrder = (numbers) => numbers.toSorted((a, b) => a - b);
      expect(inOrder(column(stretches, 'value').flat())).toEqual(values);
      for (const own of column(stretches, 'step')) expect(own).toEqual(inOrder(own));
      expect(stretches.every(({ pieces }) => pieces.length > 0 && pieces.every(({ step }) => step.length > 0))).toBe(
        true,
      );
    }),
  );
});
