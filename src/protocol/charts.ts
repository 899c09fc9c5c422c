import * as v from 'valibot';
import type { BandCenter, BandSpread } from '../analysis/series/band';
import type { HeatCells } from '../analysis/series/heatmap';
import type { Range, Scale } from '../analysis/series/scale';
import type { Smoothing } from '../analysis/series/smooth';

// A scalar chart is asked for in two parts: `ChartData` says which lines it has, and `ChartWindow` which part of them
// is shown, and how wide. Hovering sends a `ProbeQuery`, which reads the exact points at one x.

/**
 * `relative` counts steps from the run's first, `elapsed` seconds from its start, `running` the same less the pauses
 * between attempts, and `tag:` names any scalar.
 */
export type XAxis = 'step' | 'relative' | 'elapsed' | 'running' | 'clock' | 'index' | `tag:${string}`;

export const xAxisSchema = v.custom<XAxis>(
  (x) => typeof x === 'string' && /^(step|relative|elapsed|running|clock|index|tag:.*)$/s.test(x),
);

export type SeriesSpec = { tag: string; margin?: { lower: string; upper: string } } | { formula: string };

export type Comparison =
  | { mode: 'overlay' }
  | { mode: 'band'; center: BandCenter; spread: BandSpread; drawnOver: string[] }
  | { mode: 'difference'; operation: 'minus' | 'over'; reference?: string }
  | { mode: 'heatmap' };

/** What a chart is made of. Whatever is derived from it is kept while the user zooms and hovers. */
export interface ChartData {
  series: SeriesSpec[];
  /** By id, as everywhere in the protocol. */
  runs: string[];
  /** Runs are compared within their group. One in no group is drawn by itself. */
  groups: { id: string; runs: string[] }[];
  x: XAxis;
  smoothing: Smoothing;
  comparison: Comparison;
  /** Leaves out the attempts before a run last started over. */
  onlyLastAttempt?: boolean;
}

export interface ChartWindow {
  /** Absent to show all. */
  xRange?: Range;
  widthPx: number;
  isLogX: boolean;
  isLogY: boolean;
  /** For the second y axis. Absent, it is as the first. */
  isLogRight?: boolean;
  /** Lets the engine choose a log axis where a linear one would flatten the lines. */
  mayChooseLogY?: boolean;
  ignoresOutliers: boolean;
  /** The series that use the second y axis. */
  rightSeries: number[];
  heatmap?: { rows: number; showsValues: boolean; sort: 'rank' | 'host' | 'deviation' };
}

export interface TraceId {
  /** Indexes `ChartData.series`. */
  series: number;
  /** One of the two is set. */
  run?: string;
  group?: string;
  /** Tells apart the passes or files of one line. */
  label?: string;
}

/**
 * `raw` lies under a smoothed line, and `center` is a band's. `replaced` was written over by a restart, `earlier` is an
 * attempt before the run started over, and `stray` is a point that is joined to nothing.
 */
export type TraceRole = 'line' | 'raw' | 'center' | 'replaced' | 'earlier' | 'stray';

export interface DrawnLine extends TraceId {
  role: TraceRole;
  /** Its part of `ChartReply.vertices`. */
  start: number;
  end: number;
  /** The points that it stands for. */
  count: number;
  /** Its last value in view, where that cannot be drawn. */
  undrawnLast?: number;
}

export interface DrawnArea extends TraceId {
  /** x, low and high in turn. A NaN low is a break. */
  spans: Float64Array;
}

export interface DrawnMarks extends TraceId {
  kind: 'non-finite' | 'restart';
  xs: number[];
}

export interface DrawnHeatmap extends HeatCells {
  series: number;
  /** From the top row down. */
  runs: string[];
}

export interface ChartReply {
  /** Stands for the chart's data in later queries, while the engine remembers it. */
  key: string;
  /** All that there is, and the part shown. */
  xExtent: Range;
  xRange: Range;
  /** For the left axis and the right; empty where an axis has no values. */
  yRanges: [Range, Range];
  /** The answer to `mayChooseLogY`. */
  choseLogY?: boolean;
  /** x and y in turn, for all lines. A NaN y is a break. */
  vertices: Float64Array;
  lines: DrawnLine[];
  areas: DrawnArea[];
  marks: DrawnMarks[];
  heatmaps: DrawnHeatmap[];
  /** Points at or below zero that a log axis leaves out. */
  omitted: number;
  /** Whether x counts points, because every point has the same step. */
  isOrdinal: boolean;
  /** What x counts, where that is not the step because every tag has an axis of its own. */
  stepUnit?: string;
  /** What the reader should know, in sentences. */
  notes: string[];
  /** How many lines of earlier attempts there are, drawn or not. */
  earlierAttempts: number;
  /** For formulas whose tags share few steps: the same with the last value at or before. */
  rewrites: { series: number; formula: string }[];
}

export interface ProbeQuery {
  x: number;
  /** The x range within reach of the pointer. */
  reach: Range;
  /** The pointer's height as a share of the plot's, and the scale of each series. Absent for the keyboard. */
  pointer?: { fraction: number; scales: Scale[] };
  /** Goes to the next point in this direction instead. */
  stride?: number;
  /** Wall times may be left out, which saves reading them. */
  skipsTimes?: boolean;
  /** Reads the runs' own lines, whatever the chart's mode: all of them, or one. */
  lines?: 'all' | { run: string; series: number };
}

export interface Reading extends TraceId {
  x: number;
  /** As drawn: smoothed, or a difference, where the chart is. */
  value: number;
  /** As logged, where that differs. */
  raw?: number;
  step?: number;
  wallTime?: number;
  isReplaced: boolean;
  isStray: boolean;
  isNearest: boolean;
  /** Its place in the order of all readings by value, the highest first. */
  place: number;
  band?: {
    low: number;
    high: number;
    runs: number;
    of: number;
    lowest: BandMember;
    highest: BandMember;
    /** The runs that have no point at x, and where the points lie that they count with. */
    nearby?: { runs: number; range: Range };
  };
  /** Where the two sides of a difference were logged, if that may not be x. */
  difference?: { x: number; referenceX: number };
}

export interface BandMember {
  run: string;
  value: number;
  /** Where it was logged. */
  x: number;
}

export interface ProbeReply {
  /** The x of the nearest point. */
  x: number;
  /** By value. Of many, only the highest, the lowest and those around the nearest. */
  readings: Reading[];
  total: number;
}

/** `last` may be NaN or infinite; the rest are over the finite values, and NaN if there are none. */
export interface Statistics {
  count: number;
  last: number;
  min: number;
  max: number;
  mean: number;
  xOfMin: number;
  xOfMax: number;
}
