import type { Item } from '../format/columns/batch';
import type { ItemKind, ItemOf } from './file-contents';
import { attemptsOf } from './history';
import { applyHistory, stretchesIn } from './line';
import { type EventFile, itemPartsOf, type Run } from './run';

export interface RunItem<Kind extends ItemKind> {
  file: EventFile;
  item: ItemOf<Kind>;
  /** How many earlier items have the same step. */
  nth: number;
  /** Of an attempt that a restart has taken back. */
  isReplaced: boolean;
}

/** A tag's items by step; those that share a step stay in the order written. */
export function itemsOf<Kind extends ItemKind>(run: Run, kind: Kind, tag: string): RunItem<Kind>[] {
  const written: { file: EventFile; item: Item }[] = [];
  // `applyHistory` works on points, so each item becomes a point whose value is its index in `written`.
  const parts = itemPartsOf(run, kind, tag).map(({ file, items }) => {
    const value = Float64Array.from(items, (item) => written.push({ file, item }) - 1);
    const [step, wallTime] = (['step', 'wallTime'] as const).map((key) =>
      Float64Array.from(items, (item) => item[key]),
    );
    return { file, pieces: [{ step, wallTime, value }] };
  });
  if (parts.length === 0) return [];
  const line = applyHistory(attemptsOf(run), parts);
  const gone = new Set([...line.replaced, ...line.earlier]);
  const places = stretchesIn(line).flatMap((stretch) =>
    stretch.pieces.flatMap(({ step, value, attempt }) =>
      Array.from(value, (place, at) => ({ place, attempt, step: step[at], isReplaced: gone.has(stretch) })),
    ),
  );
  let nth = 0;
  return places
    .sort((a, b) => a.step - b.step || a.attempt - b.attempt || a.place - b.place)
    .map(({ place, step, isReplaced }, at) => {
      nth = step === places[at - 1]?.step ? nth + 1 : 0;
      return { file: written[place].file, item: written[place].item as ItemOf<Kind>, nth, isReplaced };
    });
}
