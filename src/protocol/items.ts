import { formatCount } from '../analysis/format-number';
import type { Range } from '../analysis/series/scale';
import type { Bucket } from '../analysis/series/histograms';
import type { Block } from '../analysis/text/blocks';
import type { SummaryData } from '../format/decode/summary';
import { lowerBound } from '../model/columns';
import type { ItemKind } from '../model/file-contents';

// The queries of the panels that have a slider, such as histograms, images and texts. A `Frame` is a stop on it.

/** A place on a panel's slider. `nth` tells apart what one run logged at one step, from 0 in the order written. */
export interface Frame {
  step: number;
  nth: number;
}

/** A frame that a run has an item for, or that several runs have. */
export interface OwnFrame extends Frame {
  /** Set if it is of an attempt that a restart took back. */
  isReplaced?: boolean;
}

/** What one run shows for a frame. `step` and `nth` are the item's own, which is the nearest that the run has. */
export type FrameItem<Kind extends ItemKind> = OwnFrame & { run: string; wallTime: number } & Extract<
    SummaryData<MediaHandle>,
    { kind: Kind }
  >;

/** A stop of a slider. */
export interface ListedFrame extends OwnFrame {
  /** Its place among all the frames. */
  index: number;
  /** How many frames have its step. */
  repeats: number;
}

export interface FramesQuery {
  kind: ItemKind | 'embedding';
  tag: string;
  runs: string[];
  /** Of many frames, the reply has an even spread, and all that lie near these. */
  around: Frame[];
}

/** The index of the frame nearest to `wanted`, in a list that is not empty. */
export function nearestFrame(frames: readonly Frame[], wanted: Frame): number {
  const steps = frames.map(({ step }) => step);
  const after = lowerBound(steps, wanted.step);
  if (steps[after] === wanted.step) {
    const last = steps.lastIndexOf(wanted.step);
    return Math.min(
      lowerBound(
        frames.slice(after, last + 1).map(({ nth }) => nth),
        wanted.nth,
      ) + after,
      last,
    );
  }
  const isBeforeNearer =
    after === steps.length || (after > 0 && wanted.step - steps[after - 1] <= steps[after] - wanted.step);
  return isBeforeNearer ? after - 1 : steps.lastIndexOf(steps[after]);
}

/** Likewise, but one that a restart took back is given only if it is asked for exactly, or if no other stands. */
export function nearestStanding(frames: readonly OwnFrame[], wanted: Frame): number {
  const nearest = nearestFrame(frames, wanted);
  const { step, nth, isReplaced } = frames[nearest];
  const standing =
    isReplaced && (step !== wanted.step || nth !== wanted.nth) ? frames.filter((each) => !each.isReplaced) : [];
  return standing.length > 0 ? frames.indexOf(standing[nearestFrame(standing, wanted)]) : nearest;
}

export function nameOfFrame({ step, nth, isReplaced }: OwnFrame): string {
  return `step ${formatCount(step)}${nth > 0 ? ` #${nth + 1}` : ''}${isReplaced ? ', replaced' : ''}`;
}

export const LAST_FRAME: Frame = { step: Infinity, nth: 0 };

/** The kinds whose items are plain data. Histograms and meshes have queries of their own. */
export type SentKind = Exclude<ItemKind, 'histogram' | 'mesh'>;

export interface ItemsQuery {
  kind: SentKind;
  tag: string;
  runs: string[];
  frames: Frame[];
}

/** Names one encoded image or clip. The same handle never leads to other bytes. */
export interface MediaHandle {
  /** One reading of one file, by one engine. */
  file: string;
  kind: 'image' | 'audio';
  /** As the file has it. */
  tag: string;
  /** Where the item's record begins, and which of the item's files this is. */
  byteOffset: number;
  index: number;
}

export interface HistogramQuery {
  tag: string;
  runs: string[];
  /** The runs whose values set the axis, so that panels side by side share one. */
  axisRuns: string[];
  view: 'ridgeline' | 'bands' | 'bars';
  frame: Frame;
}

export interface RunHistograms {
  run: string;
  /** The item nearest to the frame. Its count is 0 if it has no finite values. */
  current: OwnFrame & { count: number; percentiles: number[] };
  /** For `bars`: the current item, with heights as densities. */
  bars: (Bucket & { density: number })[];
  /** For `ridgeline`: densities in equal bins over the value range, for evenly spread items and the current one. */
  ridges: (OwnFrame & { x: number; densities: Float64Array; isCurrent: boolean })[];
  /** For `bands`: the items that a plot's pixels can tell apart, with a column for each of the percentiles. */
  x: Float64Array;
  nths: Float64Array;
  percentiles: Float64Array[];
  /** How many items there are, and how many of them have no finite values. */
  items: number;
  emptyItems: number;
  /** Of attempts that a restart took back. They are drawn only when the slider is on them. */
  replacedItems: number;
}

export interface HistogramReply {
  valueRange: Range;
  /** Whether x counts items, because they all have one step. */
  isOrdinal: boolean;
  runs: RunHistograms[];
}

export interface TextQuery {
  tag: string;
  runs: string[];
  frame: Frame;
  isRaw: boolean;
  /** Lists the steps up to `frame`, newest first. So does a search, for the steps that match. */
  listsSteps: boolean;
  search: string;
  /**
   * What to show the differences from. Without `run`, each run is compared with itself. Without `frame`, that is with
   * its previous text, or with the other run's text at the query's frame.
   */
  against?: { run?: string; frame?: Frame };
}

export interface RunText extends OwnFrame {
  run: string;
  blocks: Block[];
  /** How often each block holds what is searched for. */
  matches: number[];
}
