import fc from 'fast-check';
import { expect, it } from 'vitest';
import { joinBytes } from '../format/bytes';
import { scalarValue, summaryRecord } from '../format/encode/events';
import { span } from '../format/testing/write-log';
import { joinColumns } from './columns';
import { rolledMark } from './file-names';
import { attemptsOf } from './history';
import { buildLine } from './line';
import { modelOf } from './testing/model-of';

const START = 1767323045;

/** A second for each step, from `at` seconds on. `val` comes at every twentieth. */
function recordsOf(steps: number[], at = 0): Uint8Array[] {
  return steps.flatMap((step, second) =>
    (step % 20 ? ['loss'] : ['loss', 'val']).map((tag) =>
      summaryRecord(START + at + second, step, [scalarValue(tag, second)]),
    ),
  );
}

function pictureOf(logs: Uint8Array[][], cuts: number[]) {
  const files = logs.flatMap((records, pid) =>
    [0, ...cuts].map((from, part) => [
      `run/events.out.tfevents.${START + pid}.node.${pid + 1}.0-abc123${rolledMark(part)}`,
      joinBytes(records.slice(from, cuts[part])),
    ]),
  );
  return modelOf(Object.fromEntries(files)).runs.map((run) => ({
    attempts: attemptsOf(run).map(({ restart }) => [restart?.kind, restart?.step]),
    lines: ['loss', 'val'].map((tag) => {
      const line = buildLine(run, tag);
      const stepsOf = (role) => line[role].map(({ pieces }) => [...joinColumns(pieces).step]);
      return ['solid', 'replaced', 'earlier', 'strays'].map(stepsOf);
    }),
  }));
}

it.each([
  ['a steady job', [recordsOf(span(0, 100))]],
  ['a job that is resumed from an earlier step', [recordsOf(span(0, 100)), recordsOf(span(50, 150), 1000)]],
  ['a job that starts over', [recordsOf(span(0, 100)), recordsOf(span(0, 100), 1000)]],
  ['two processes in one folder', [recordsOf(span(0, 100)), recordsOf(span(0, 100))]],
  ['a counter that starts again each epoch', [recordsOf([0, 1, 2, 3].flatMap(() => span(0, 30)))]],
  ['a job that rolls back by itself', [recordsOf([...span(0, 70), ...span(30, 75)])]],
])('%s looks the same wherever its log is rolled over', (_, logs) => {
  const whole = pictureOf(logs, []);
  const anyCuts = fc.uniqueArray(fc.integer({ min: 1, max: 104 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(anyCuts, (cuts) => {
      expect(
        pictureOf(
          logs,
          cuts.toSorted((a, b) => a - b),
        ),
      ).toEqual(whole);
    }),
    { numRuns: 20, examples: [[[32]], [[74]], [[1, 2, 3]]] },
  );
});
