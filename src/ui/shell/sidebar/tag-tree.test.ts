import { expect, it } from 'vitest';
import { moveInTree, tagRows } from './tag-tree';

const texts = Array.from({ length: 300 }, (_, at) => ({ kind: 'text', name: `arg_${at}`, runSet: 0 }));
const tags = [...texts, ...['lm loss', 'time/step'].map((name) => ({ kind: 'scalar', name, runSet: 0 }))] as never;

it('lists scalars before a crowd of texts, which it folds', () => {
  expect(tagRows(tags, () => false).map(({ name }) => name)).toEqual(['lm loss', 'time', 'Texts']);
  expect(tagRows(tags, () => true)).toHaveLength(304);
});

it('opens, enters, leaves and closes a branch with the arrow keys', () => {
  const [closed, open] = [false, true].map((isOpen) => tagRows(tags, () => isOpen));
  expect([moveInTree(closed, 1, 'ArrowRight'), moveInTree(open, 1, 'ArrowRight')]).toEqual(['toggle', 2]);
  expect([moveInTree(open, 2, 'ArrowLeft'), moveInTree(open, 1, 'ArrowLeft')]).toEqual([1, 'toggle']);
  expect([moveInTree(closed, 2, 'ArrowDown'), moveInTree(closed, 0, 'a')]).toEqual([2, undefined]);
});
