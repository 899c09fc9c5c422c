import type { ItemKind } from '../../model/file-contents';
import { listAt } from '../../model/multimap';
import type { Run } from '../../model/run';
import { itemsOf, type RunItem } from '../../model/run-items';
import {
  type Frame,
  type FrameItem,
  type FramesQuery,
  type ItemsQuery,
  type ListedFrame,
  LAST_FRAME,
  nearestStanding,
  type OwnFrame,
  type SentKind,
} from '../../protocol/items';
import type { Dataset } from '../dataset';
import { embeddingFramesIn } from '../embeddings/outlines';
import type { MediaIndex } from '../media-bytes';
import { mapSliced, type Sliced } from '../slices';
import { pinHistory, pinTag } from '../storage/pin';

// A frame is one stop of a panel's slider: a step, and which of the items logged at that step (`nth`).

/**
 * A long list is cut to this many evenly spread frames, which is more than a slider has pixels, plus the neighbours of
 * those in view, which are more than a held key passes before the next reply.
 */
const SPREAD_FRAMES = 500;
const NEIGHBOURS = 50;

/** The frames that any of the runs has, in order. A long list is thinned, but keeps its first and last. */
export function* framesOf(dataset: Dataset, { kind, tag, runs: ids, around }: FramesQuery): Sliced<ListedFrame[]> {
  const runs = dataset.runsWith(ids);
  if (kind === 'embedding') yield* pinHistory(runs);
  /** By step and `nth`: whether a restart replaced that item in every run that has it. */
  const areReplaced = new Map<number, boolean[]>();
  for (const run of kind === 'embedding' ? runs : yield* pinTag(runs, kind, tag)) {
    const own: OwnFrame[] =
      kind === 'embedding' ? embeddingFramesIn(dataset, run, tag) : itemsOf(run, kind, tag).map(frameOf);
    for (const { step, nth, isReplaced = false } of own) {
      const ofStep = listAt(areReplaced, step);
      ofStep[nth] = isReplaced && (ofStep[nth] ?? true);
    }
    yield;
  }
  const all = [...areReplaced]
    .sort(([a], [b]) => a - b)
    .flatMap(([step, own]) =>
      own.map((isReplaced, nth) => ({ step, nth, repeats: own.length, ...markOf(isReplaced) })),
    );
  if (all.length === 0) return [];
  const centres = [
    all.length - 1,
    ...(yield* mapSliced([LAST_FRAME, ...around], (frame) => nearestStanding(all, frame))),
  ];
  const pitch = Math.ceil(all.length / SPREAD_FRAMES);
  const isKept = (index: number): boolean =>
    index % pitch === 0 || centres.some((centre) => Math.abs(index - centre) <= NEIGHBOURS);
  return all.flatMap((frame, index) => (isKept(index) ? [{ ...frame, index }] : []));
}

export function nearestItem<Kind extends ItemKind>(
  items: readonly RunItem<Kind>[],
  frame: Frame,
): RunItem<Kind> | undefined {
  return items.length > 0 ? items[nearestStanding(items.map(frameOf), frame)] : undefined;
}

const markOf = (isReplaced: boolean): Pick<OwnFrame, 'isReplaced'> => (isReplaced ? { isReplaced } : {});

export function frameOf({ item, nth, isReplaced }: RunItem<ItemKind>): OwnFrame {
  return { step: item.step, nth, ...markOf(isReplaced) };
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
      const { item, file } = found;
      const files = (item.kind === 'image' || item.kind === 'audio') && { files: media.handlesOf(file, item) };
      return [{ ...item, ...files, ...frameOf(found), run: run.id } as FrameItem<SentKind>];
    });
  });
  return frames.map((_, at) => byRun.flatMap((own) => own[at] ?? []));
}
