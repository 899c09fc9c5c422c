import { expect, it } from 'vitest';
import { shorten } from './shorten';

it.each([
  [
    ['short', 'a/very/long/gpu_1'],
    ['short', '…ong/gpu_1'],
  ],
  [
    ['seed_1/resnet/train', 'seed_2/resnet/train'],
    ['seed_1/re…', 'seed_2/re…'],
  ],
  [
    ['a/resnet50-bf16/1', 'a/resnet50-bf16/2', 'b/resnet50-bf16/1'],
    ['a/re…f16/1', 'a/re…f16/2', 'b/re…f16/1'],
  ],
  [
    ['experiments/seed_1/resnet/train', 'experiments/seed_2/resnet/train'],
    ['…eed_1/re…', '…eed_2/re…'],
  ],
])('keeps %j apart in ten letters', (names, cut) => {
  expect(shorten(names, 10)).toEqual(cut);
});
