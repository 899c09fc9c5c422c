import { plural } from '../../analysis/format-number';
import { asWritten, type Block, blocksOf, caption } from '../../analysis/text/blocks';
import { searchPattern } from '../../analysis/text/search';
import type { Run } from '../../model/run';
import { itemsOf, type RunItem } from '../../model/run-items';
import { nameOfFrame, type RunText, type TextQuery } from '../../protocol/items';
import type { Dataset } from '../dataset';
import { inSlices, nextTurn } from '../slices';
import { pinTag } from '../storage/pin';
import { frameOf, nearestItem } from './frames';

type Text = RunItem<'text'>;

/** What a list of steps holds at most, over all runs of a reply. */
const MAX_LISTED_BLOCKS = 10_000;
const MAX_LISTED_CHARACTERS = 10_000_000;

const nameOf = (text: Text): string => nameOfFrame(frameOf(text));

/** Texts are cut up, searched and compared here, so that the page's thread handles only what is on screen. */
export async function textsAt(dataset: Dataset, query: TextQuery, signal?: AbortSignal): Promise<RunText[]> {
  const pattern = query.search ? searchPattern(query.search) : undefined;
  const texts: RunText[] = [];
  const pinned = (ids: string[]): Promise<Run[]> => inSlices(pinTag(dataset.runsWith(ids), 'text', query.tag), signal);
  const [other] = await pinned(query.against?.run === undefined ? [] : [query.against.run]);
  for (const run of await pinned(query.runs)) {
    const items = itemsOf(run, 'text', query.tag);
    const shown = nearestItem(items, query.frame);
    if (!shown) continue;
    const upToShown = items.slice(0, items.indexOf(shown) + 1);
    const blocks = query.against
      ? await compared(run, query.against.run === undefined || other?.id === run.id ? run : other, upToShown, query)
      : query.listsSteps || pattern
        ? listed(upToShown, pattern, query)
        : orEmpty(blocksOf(shown.item, query.isRaw));
    const matches = pattern ? blocks.map((block) => matchesIn(block, pattern)) : [];
    texts.push({ run: run.id, ...frameOf(shown), blocks, matches });
    await nextTurn();
    signal?.throwIfAborted();
  }
  return texts;
}

const orEmpty = (blocks: Block[]): Block[] => (blocks.length > 0 ? blocks : [caption('An empty text.')]);

function matchesIn({ kind, text }: Block, pattern: RegExp): number {
  if (kind === 'caption') return 0;
  const cells = kind === 'table' || kind === 'raw-table' ? (JSON.parse(text) as string[][]).flat() : [text];
  return cells.reduce((sum, cell) => sum + (cell.match(pattern)?.length ?? 0), 0);
}

function listed(items: Text[], pattern: RegExp | undefined, { isRaw, runs }: TextQuery): Block[] {
  const wanted = items.filter(({ item }) => !pattern || item.cells.some((cell) => cell.search(pattern) >= 0));
  if (wanted.length === 0) return [caption(`No match up to ${nameOf(items[items.length - 1])}.`)];
  const blocks: Block[] = [];
  let characters = 0;
  for (const [index, text] of wanted.reverse().entries()) {
    if (blocks.length * runs.length > MAX_LISTED_BLOCKS || characters * runs.length > MAX_LISTED_CHARACTERS) {
      const rest = plural(wanted.length - index, 'earlier step');
      return [...blocks, caption(`${rest} did not fit. Move the slider to ${nameOf(text)} to go on.`)];
    }
    for (const block of [caption(nameOf(text)), ...orEmpty(blocksOf(text.item, isRaw))]) {
      blocks.push(block);
      characters += block.text.length;
    }
  }
  return blocks;
}

async function compared(run: Run, other: Run | undefined, upToShown: Text[], query: TextQuery): Promise<Block[]> {
  const { tag, frame, isRaw, against = {} } = query;
  const shown = upToShown[upToShown.length - 1];
  const isPrevious = against.run === undefined && !against.frame;
  const base = isPrevious
    ? upToShown.findLast((text) => text !== shown && (shown.isReplaced || !text.isReplaced))
    : other && nearestItem(itemsOf(other, 'text', tag), against.frame ?? frame);
  if (!base || base.item === shown.item) {
    const why = base ? 'This is the text compared with.' : 'There is no text to compare this with.';
    return [caption(why), ...blocksOf(shown.item, isRaw)];
  }
  const { differenceBlocks } = await import('../../analysis/text/difference');
  const blocks = differenceBlocks(asWritten(base.item), asWritten(shown.item));
  const name = other === run ? nameOf(base) : `${other?.name}, ${nameOf(base)}`;
  return [caption(blocks.length > 0 ? `Changes from ${name}` : `The same as ${name}.`), ...blocks];
}
