/** Bucket i runs from edge i to edge i + 1, where the edges are `low`, then `innerEdges`, then `high`. */
export interface Histogram {
  low: number;
  high: number;
  innerEdges: number[] | Float64Array;
  counts: number[] | Uint16Array | Float32Array | Float64Array;
  /** The sum of the counts as written. It can be NaN, and so can any edge. */
  total: number;
}

export type LayoutChart = { title: string } & (
  | { kind: 'multiline'; patterns: string[] }
  | { kind: 'margin'; series: { value: string; lower: string; upper: string }[] }
);

export interface LayoutCategory {
  title: string;
  closed: boolean;
  charts: LayoutChart[];
}

export type HparamValue = number | string | boolean;

export type HparamsRecord =
  | { type: 'experiment'; metrics: { group: string; tag: string }[] }
  | { type: 'start'; values: [name: string, value: HparamValue][]; groupName: string }
  | { type: 'end'; status: 'unknown' | 'success' | 'failure' | 'running' };

/** Column i is the threshold i / (n - 1). */
export interface PrCurve {
  truePositives: number[];
  falsePositives: number[];
  trueNegatives: number[];
  falseNegatives: number[];
  precision: number[];
  recall: number[];
}

/** One decoded summary value. `Media` is how an encoded image or clip is held: as bytes, or as a way back to them. */
export type SummaryData<Media = Uint8Array> =
  | { kind: 'scalar'; value: number }
  | { kind: 'histogram'; histogram: Histogram }
  | { kind: 'image'; width: number; height: number; files: Media[] }
  | { kind: 'audio'; files: Media[]; labels: string[] }
  | { kind: 'text'; shape: number[]; cells: string[] }
  | { kind: 'pr_curve'; curve: PrCurve }
  | { kind: 'layout'; categories: LayoutCategory[] }
  | { kind: 'hparams'; record: HparamsRecord }
  /** Present, but not drawn: `what` is a plugin's name, or says why a value could not be read. */
  | { kind: 'other'; what: string };

/** The kinds that form series, and so have panels. */
export const SERIES_KINDS = ['scalar', 'histogram', 'image', 'audio', 'text', 'pr_curve'] as const;
export type SeriesKind = (typeof SERIES_KINDS)[number];
