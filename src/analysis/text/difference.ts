import { diffLines, diffWordsWithSpace } from 'diff';
import { plural } from '../format-number';
import { type Block, caption, plainBlocks } from './blocks';

const CONTEXT_LINES = 3;
/** The work grows with the square of these. Past them, a text counts as replaced whole. */
const MAX_CHANGED_LINES = 2000;
const MAX_CHANGED_WORDS = 100;

const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

/** The lines that changed, with a few around them. Empty where none did. */
export function differenceBlocks(before: string, after: string): Block[] {
  const [old, now] = [ended(before), ended(after)];
  if (old === now) return [];
  const changes = diffLines(old, now, { maxEditLength: MAX_CHANGED_LINES });
  if (!changes) {
    const why = caption('Too many lines differ to pair them, so both texts follow whole.');
    return [why, ...plainBlocks(old, 'removed'), ...plainBlocks(now, 'added')];
  }
  const blocks = changes.map(({ value, added, removed }, index) =>
    added || removed
      ? plainBlocks(value, added ? 'added' : 'removed')
      : contextBlocks(value, index === 0, index === changes.length - 1),
  );
  changes.forEach(({ added }, index) => {
    const isPair = added && changes[index - 1]?.removed && blocks[index - 1].length + blocks[index].length === 2;
    if (isPair) markChangedWords(blocks[index - 1][0], blocks[index][0]);
  });
  return blocks.flat();
}

function contextBlocks(text: string, isFirst: boolean, isLast: boolean): Block[] {
  const lines = text.split(/(?<=\n)/);
  const [head, tail] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const skipped = lines.length - head - tail;
  if (skipped < 2) return plainBlocks(text, 'same');
  return [
    ...plainBlocks(lines.slice(0, head).join(''), 'same'),
    caption(plural(skipped, 'unchanged line')),
    ...plainBlocks(lines.slice(head + skipped).join(''), 'same'),
  ];
}

function markChangedWords(removed: Block, added: Block): void {
  let [inRemoved, inAdded] = [0, 0];
  for (const word of diffWordsWithSpace(removed.text, added.text, { maxEditLength: MAX_CHANGED_WORDS }) ?? []) {
    const { length } = word.value;
    if (word.removed) (removed.changes ??= []).push([inRemoved, inRemoved + length]);
    if (word.added) (added.changes ??= []).push([inAdded, inAdded + length]);
    if (!word.added) inRemoved += length;
    if (!word.removed) inAdded += length;
  }
}
