import { expect, it } from 'vitest';
import { differingParts } from './differing-parts';

const short = (...names) => [...differingParts(names).values()];

it('keeps the part that differs, wherever it lies', () => {
  expect(short('gpu-prod-node-017.cluster.internal', 'gpu-prod-node-018.cluster.internal')).toEqual([
    '…node-017…',
    '…node-018…',
  ]);
  expect(short('bert/lr=0.1,wd=0,seed_1/logs', 'bert/lr=0.3,wd=0,seed_2/logs')).toEqual([
    '…lr=0.1…seed_1…',
    '…lr=0.3…seed_2…',
  ]);
});

it('leaves names whole where nothing, or the same, would be left', () => {
  expect([short('only'), short('a/b', 'b/a'), short('a', 'a/b')]).toEqual([['only'], ['a/b', 'b/a'], ['a', '…b']]);
});
