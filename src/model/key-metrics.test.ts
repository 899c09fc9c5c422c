import { expect, it } from 'vitest';
import { scalarValue, summaryRecord } from '../format/encode/events';
import { joinBytes } from '../format/bytes';
import { groupBy } from './multimap';
import { isBookkeeping } from './tag-meaning';
import { modelOf } from './testing/model-of';

const falling = (step) => 1 / (1 + step);

function logOf(tags: string[], { steps = 20, valueAt = falling } = {}): Uint8Array {
  const valuesAt = (step) => tags.map((tag) => scalarValue(tag, valueAt(step)));
  return joinBytes(Array.from({ length: steps }, (_, step) => summaryRecord(1e9 + step, step, valuesAt(step))));
}

function keyChartsIn(logs: Record<string, Uint8Array>): string[] {
  const files = Object.entries(logs).map(([run, bytes]) => [`${run}/events.out.tfevents.1`, bytes]);
  const tags = modelOf(Object.fromEntries(files)).catalog.tags.filter(({ keyPlace }) => keyPlace !== undefined);
  tags.sort((a, b) => a.keyPlace - b.keyPlace);
  return [...groupBy(tags, ({ keyPlace }) => keyPlace).values()].map((own) => own.map(({ name }) => name).join(' + '));
}

it.each([
  ['epoch hp_metric lr-Adam train_loss val_acc val_loss', ['train_loss + val_loss', 'val_acc']],
  ['loss_ce loss_dice_0 lr time total_loss', ['total_loss']],
  ['grad-norm lm_loss loss-scale tokens/sec', ['lm_loss', 'tokens/sec']],
  [
    'charts/SPS charts/episodic_length charts/episodic_return losses/entropy losses/value_loss',
    ['charts/episodic_return', 'losses/value_loss', 'losses/entropy', 'charts/SPS'],
  ],
  ['loss/part_0 loss/part_4 loss/part_8 norm/part_1', ['loss/part_0', 'loss/part_4']],
])('chooses the key metrics of %s', (tags, charts) => {
  expect(keyChartsIn({ run: logOf(tags.split(' ')) })).toEqual(charts);
});

it('pairs training with validation across two runs, but not for many runs or different counters', () => {
  const [train, both] = [logOf(['train/loss']), logOf(['train/loss', 'val/loss'])];
  expect(keyChartsIn({ train, val: logOf(['val/loss']) })).toEqual(['train/loss + val/loss']);
  expect(keyChartsIn({ train, val: logOf(['val/loss'], { steps: 3 }) })).toEqual(['val/loss', 'train/loss']);
  expect(keyChartsIn({ a: both, b: both, c: both })).toEqual(['val/loss', 'train/loss']);
});

it('passes over a constant', () => {
  expect(keyChartsIn({ a: logOf(['loss'], { valueAt: () => 1 }), b: logOf(['acc']) })).toEqual(['acc']);
});

it('knows counters and placeholders from measurements', () => {
  const tags = ['train/epoch', 'hp_metric', 'ray/tune/timesteps_total', 'time/step', 'Loss/epoch', 'step_time'];
  expect(tags.filter(isBookkeeping)).toEqual(tags.slice(0, 3));
});
