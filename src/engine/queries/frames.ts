import type { ItemKind } from '../../model/file-contents';
import type { Run } from '../../model/run';
import { itemsOf, type RunItem } from '../../model/run-items';
import {
  type Frame,
  type FrameItem,
  type FramesQuery,
  type ItemsQuery,
  type ListedFrame,
  nearestFrame,
  type SentKind,
} from '../../protocol/items';
import type { MediaIndex } from '../media-bytes';
import { mapSliced, type Sliced } from '../slices';
import { pinTag } from '../storage/pin';

/** More stops than a slider has pixels, and more neighbours than a held key passes before the next reply. */
const SPREAD_FRAMES = 500;
const NEIGHBOURS = 50;

/** The frames that any of the runs has, in order: all of few, and of many the first, the last and some between. */
export function* framesOf(runs: readonly Run[], { kind, tag, around }: FramesQuery): Sliced<ListedFrame[]> {
  const counts = new Map<number, number>();
  for (const run of yield* pinTag(runs, kind, tag)) {
    for (const { item, nth } of itemsOf(run, kind, tag))
      counts.set(item.step, Math.max(nth + 1, counts.get(item.step) ?? 0));
    yield;
  }
  const all = [...counts]
    .sort(([a], [b]) => a - b)
    .flatMap(([step, repeats]) => Array.from({ length: repeats }, (_, nth) => ({ step, nth, repeats })));
  if (all.length === 0) return [];
  const centres = [all.length - 1, ...(yield* mapSliced(around, (frame) => nearestFrame(all, frame)))];
  const pitch = Math.ceil(all.length / SPREAD_FRAMES);
  const isKept = (index: number): boolean =>
    index % pitch === 0 || centres.some((centre) => Math.abs(index - centre) <= NEIGHBOURS);
  return all.flatMap((frame, index) => (isKept(index) ? [{ ...frame, index }] : []));
}

export function nearestItem<Kind extends ItemKind>(
  items: readonly RunItem<Kind>[],
  frame: Frame,
): RunItem<Kind> | undefined {
  return items.length > 0
    ? items[
        nearestFrame(
          items.map(({ item, nth }) => ({ step: item.step, nth })),
          frame,
        )
      ]
    : undefined;
}

/** For each frame, what each run has nearest to it. Leaves out runs that lack the tag. */
export function* itemsAt(
  runs: readonly Run[],
  { kind, tag, frames }: ItemsQuery,
  media: MediaIndex,
): Sliced<FrameItem<SentKind>[][]> {
  const byRun = yield* mapSliced(yield* pinTag(runs, kind, tag), (run) => {
    const items = itemsOf(run, kind, tag);
    return frames.flatMap((frame) => {
      const found = nearestItem(items, frame);
      if (!found) return [];
      const { item, nth, file } = found;
      const files = 'files' in item && { files: media.handlesOf(file, item) };
      return [{ ...item, ...files, nth, run: run.id } as FrameItem<SentKind>];
    });
  });
  return frames.map((_, at) => byRun.flatMap((own) => own[at] ?? []));
}
