import type { MediaRef } from '../../format/columns/batch';
import type { SummaryData } from '../../format/decode/summary';
import { lowerBound } from '../../model/columns';
import type { ItemKind } from '../../model/file-contents';
import { itemsOf, type Run, type RunItem } from '../../model/run';
import type { MediaHandle } from '../media-bytes';

/** A place on a panel's slider. `nth` tells apart what one run logged at one step, from 0 in the order written. */
export interface Frame {
  step: number;
  nth: number;
}

/** What one run shows for a frame. `step` and `nth` are the item's own, which is the nearest that the run has. */
export type FrameItem<Kind extends ItemKind> = Frame & { run: string; wallTime: number } & Extract<
    SummaryData<MediaHandle>,
    { kind: Kind }
  >;

/** Every frame that any of the runs has, in order. */
export function framesOf(runs: readonly Run[], kind: ItemKind, tag: string): Frame[] {
  const counts = new Map<number, number>();
  for (const run of runs) {
    for (const { item, nth } of itemsOf(run, kind, tag))
      counts.set(item.step, Math.max(nth + 1, counts.get(item.step) ?? 0));
  }
  return [...counts]
    .sort(([a], [b]) => a - b)
    .flatMap(([step, count]) => Array.from({ length: count }, (_, nth) => ({ step, nth })));
}

/** The index of the frame nearest to `wanted`, in a list that is not empty. */
export function nearestFrame(frames: readonly Frame[], wanted: Frame): number {
  const steps = frames.map(({ step }) => step);
  const after = lowerBound(steps, wanted.step);
  if (steps[after] === wanted.step) {
    return Math.min(after + wanted.nth, steps.lastIndexOf(wanted.step));
  }
  const isBeforeNearer =
    after === steps.length || (after > 0 && wanted.step - steps[after - 1] <= steps[after] - wanted.step);
  return isBeforeNearer ? after - 1 : steps.lastIndexOf(steps[after]);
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

/** The kinds whose items are plain data. A histogram is a place in a pack, and has a query of its own. */
export type SentKind = Exclude<ItemKind, 'histogram'>;

/** Leaves out runs that lack the tag. */
export function itemsAt<Kind extends SentKind>(
  runs: readonly Run[],
  kind: Kind,
  tag: string,
  frame: Frame,
): FrameItem<Kind>[] {
  return runs.flatMap((run) => {
    const found = nearestItem(itemsOf(run, kind, tag), frame);
    if (!found) return [];
    const { item, nth, file } = found;
    const files = 'files' in item && { files: (item.files as MediaRef[]).map((ref) => ({ ...ref, fileId: file.id })) };
    return [{ ...item, ...files, nth, run: run.name } as unknown as FrameItem<Kind>];
  });
}
