import { expect, it } from 'vitest';
import { differenceBlocks } from './difference';

const lines = (count: number, buildLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${buildLine(index)}\n`).join('');

it('shows a changed line among its neighbours, with the word that changed', () => {
  const config = (lr: string) => lines(20, (index) => (index === 10 ? `optimizer = ${lr}` : `key${index}`));
  expect(differenceBlocks(config('sgd'), config('adam'))).toMatchObject([
    { kind: 'caption', text: '7 unchanged lines' },
    { kind: 'same', text: 'key7\nkey8\nkey9\n' },
    { kind: 'removed', text: 'optimizer = sgd\n', changes: [[12, 15]] },
    { kind: 'added', text: 'optimizer = adam\n', changes: [[12, 16]] },
    { kind: 'same', text: 'key11\nkey12\nkey13\n' },
    { kind: 'caption', text: '6 unchanged lines' },
  ]);
});

it('finds nothing in a last line end alone', () => {
  expect(differenceBlocks('a', 'a\n')).toEqual([]);
});

it('gives both texts whole where too many lines differ', () => {
  const [before, after] = [lines(1100, (index) => `a${index}`), lines(1100, (index) => `b${index}`)];
  const blocks = differenceBlocks(before, after);
  const joined = (kind: string) => blocks.flatMap((block) => (block.kind === kind ? block.text : [])).join('');
  expect([joined('removed'), joined('added')]).toEqual([before, after]);
  expect(joined('caption')).toMatch(/^Too many lines differ/);
});
