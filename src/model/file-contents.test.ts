import { expect, it } from 'vitest';
import { scalarValue } from '../format/encode/events';
import { hparamsValues, layoutValue, textValue } from '../format/encode/kinds';
import { readLog } from '../format/testing/read-log';
import { scalarLog, span, valueLog } from '../format/testing/write-log';
import { FileContents } from './file-contents';

const LONG = 'x'.repeat(100_000);

/** Each log is one read, as a poll's is. */
function contentsOf(logs: Uint8Array[], isOutline = false): FileContents {
  const contents = new FileContents(isOutline);
  for (const log of logs) {
    for (const batch of readLog(log).batches) contents.add(batch);
    contents.compact();
  }
  return contents;
}

it.each([
  ['text', textValue('t', LONG)],
  ['hyperparameters', hparamsValues([['config', LONG]], [], 0)[1]],
  ['a layout', layoutValue([{ title: LONG, closed: false, charts: [] }])],
  ['a tag', scalarValue(LONG, 1)],
])('counts the length of %s as memory held', (_, value) => {
  expect(contentsOf([valueLog([value])]).heldBytes).toBeGreaterThan(LONG.length);
});

it('holds about as much after thousands of polls as after one read', () => {
  const [steps, tags] = [span(0, 5000), { loss: () => 1, lr: () => 2, accuracy: () => 3 }];
  const followed = contentsOf(steps.map((step) => scalarLog([step], tags)));
  expect(followed.heldBytes / contentsOf([scalarLog(steps, tags)]).heldBytes).toBeCloseTo(1, 1);
});

it('keeps the tags and counts of an outline, and no point', () => {
  const outline = contentsOf([scalarLog(span(0, 5000))], true);
  expect([[...outline.scalars.keys()], outline.scalarPoints, outline.columnsOf('loss')]).toEqual([['loss'], 5000, []]);
});
