import { expect, it } from 'vitest';
import { textValue } from '../../format/encode/kinds';
import { valueLog } from '../../format/testing/write-log';
import type { TextQuery } from '../../protocol/items';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { textsAt } from './texts';

async function ask(runs: Record<string, string[]>, query: Partial<TextQuery>) {
  const files = Object.entries(runs).map(([run, texts]) => [
    `${run}/events.out.tfevents.1`,
    valueLog(texts.map((text) => textValue('note', text))),
  ]);
  const { dataset } = await loaded(new MemoryLogdir(Object.fromEntries(files)));
  const usual = {
    tag: 'note',
    runs: Object.keys(runs).map((run) => `0:${run}`),
    isRaw: false,
    listsSteps: false,
    search: '',
  };
  const texts = await textsAt(dataset, { ...usual, frame: { step: 1e9, nth: 0 }, ...query });
  return texts.map(({ blocks, matches }) => ({ texts: blocks.map(({ text }) => text), matches }));
}

it('searches every step for the words as typed, in either case', async () => {
  expect(await ask({ a: ['F(x) f(x)', 'fx', 'f(x)'] }, { search: 'f(x' })).toEqual([
    { texts: ['step 2', 'f(x)', 'step 0', 'F(x) f(x)'], matches: [0, 1, 0, 2] },
  ]);
});

it('says where a list of very many steps goes on', async () => {
  const [{ texts }] = await ask({ a: Array(6000).fill('x') }, { listsSteps: true });
  expect(texts.slice(-3)).toEqual([
    'step 999',
    'x',
    '999 earlier steps did not fit. Move the slider to step 998 to go on.',
  ]);
});

it('compares with the step before, with a chosen step, or with another run', async () => {
  const runs = { a: ['one', 'two', 'three'], b: ['three'] };
  const against = async (against: TextQuery['against']) => (await ask(runs, { against })).map(({ texts }) => texts);
  expect(await against({})).toEqual([
    ['Changes from step 1', 'two\n', 'three\n'],
    ['There is no text to compare this with.', 'three'],
  ]);
  expect((await against({ frame: { step: 0, nth: 0 } }))[0]).toEqual(['Changes from step 0', 'one\n', 'three\n']);
  expect(await against({ run: '0:b' })).toEqual([
    ['The same as b, step 0.'],
    ['This is the text compared with.', 'three'],
  ]);
  expect((await against({ run: '0:gone' }))[0][0]).toBe('There is no text to compare this with.');
});
