import { expect, it } from 'vitest';
import { namesThatNeedTheirStart } from './name-starts';

it('picks the long names whose ends are alike and whose starts are their own', () => {
  const seeds = ['seed_0/resnet50-imagenet-bf16/train', 'seed_1/resnet50-imagenet-bf16/train'];
  const ranks = ['a', 'b'].flatMap((job) => [0, 1].map((rank) => `${job}/resnet50-imagenet-bf16/gpu_${rank}`));
  expect(namesThatNeedTheirStart([...seeds, ...ranks, 'a/train', 'b/train', 'the-only-one-of-its-kind/valid'])).toEqual(
    seeds,
  );
});
