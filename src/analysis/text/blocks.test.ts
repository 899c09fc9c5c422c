import fc from 'fast-check';
import { expect, it } from 'vitest';
import { asWritten, BLOCK_CHARACTERS, blocksOf, cut, markdownBlocks } from './blocks';

const one = (text: string) => ({ shape: [], cells: [text] });

it('cuts any text into small pieces that join to it, and never through a character', () => {
  const stretch = fc.tuple(fc.constantFrom('a', ' ', '\n', '\n\n', '🚀', 'word ', '|'), fc.nat(7000));
  fc.assert(
    fc.property(fc.array(stretch, { maxLength: 6 }), (stretches) => {
      const text = stretches.map(([part, times]) => part.repeat(times)).join('');
      const pieces = cut(text);
      expect(pieces.join('')).toBe(text);
      expect(pieces.filter((piece) => !piece || piece.length > BLOCK_CHARACTERS || !piece.isWellFormed())).toEqual([]);
    }),
    { numRuns: 50 },
  );
});

it('opens a code fence again in the next block, and only while it is open', () => {
  const blocks = markdownBlocks(`\`\`\`python\n${'x = 1\n'.repeat(400)}\`\`\`\n${'words\n'.repeat(400)}`);
  expect(blocks.map(({ text }) => text.split('\n')[0])).toEqual(['```python', '```', 'words']);
});

it('repeats a long table’s head in each block', () => {
  const head = '| a | b |\n|---|---|\n';
  const blocks = markdownBlocks(head + '| 1 | 2 |\n'.repeat(500));
  expect(blocks.length).toBeGreaterThan(1);
  expect(blocks.map(({ text }) => text.slice(head.length)).join('')).toBe('| 1 | 2 |\n'.repeat(500));
  expect(blocks.every(({ text }) => text.startsWith(head))).toBe(true);
});

it('keeps JSON as written, but not a text that starts with a link', () => {
  expect(blocksOf(one('{\n  "_name_": 1\n}'), false)).toMatchObject([{ kind: 'plain' }]);
  expect(blocksOf(one('[a link](https://example.com)'), false)).toMatchObject([{ kind: 'markdown' }]);
});

it('keeps indented code as written, but not a nested list', () => {
  expect(blocksOf(one(`model = dict(\n${'    depth=1,\n'.repeat(9)})`), false)).toMatchObject([{ kind: 'plain' }]);
  expect(blocksOf(one(`- model\n${'  - depth\n'.repeat(9)}`), false)).toMatchObject([{ kind: 'markdown' }]);
});

it('shows every slice of a tensor of a higher rank', () => {
  const tensor = { shape: [2, 1, 1, 2], cells: ['a', 'b', 'c', 'd'] };
  expect(blocksOf(tensor, false).map(({ text }) => text)).toEqual(['[0, 0]', '[["a","b"]]', '[1, 0]', '[["c","d"]]']);
  expect(asWritten(tensor)).toBe('a\tb\n\nc\td');
  expect(blocksOf({ shape: [0, 3], cells: [] }, false)).toEqual([]);
});

it('loses no cell of a tensor whose rows or cells are too large for a block', () => {
  const cells = ['x'.repeat(30_000), ...Array(1999).fill('x')];
  for (const shape of [[2000], [2, 1000], [1000, 2]]) {
    const blocks = blocksOf({ shape, cells }, true);
    expect(blocks.flatMap(({ text }) => text.match(/x/g) ?? [])).toHaveLength(31_999);
    expect(Math.max(...blocks.map(({ text }) => text.length))).toBeLessThanOrEqual(BLOCK_CHARACTERS);
  }
});
