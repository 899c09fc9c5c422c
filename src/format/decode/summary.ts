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

/** In the order of the plugin's own numbers, which begin at 1. */
export const MESH_ROLES = ['vertices', 'faces', 'colors'] as const;
export type MeshRole = (typeof MESH_ROLES)[number];

/** One tensor of a mesh: for each sample of a batch, rows of three numbers. */
export interface MeshPart {
  role: MeshRole;
  samples: number;
  rows: number;
}

/** The most informative first. `run_metadata` has the functions that TensorFlow 2 traced. */
export const GRAPH_SOURCES = ['keras', 'graph_def', 'run_metadata', 'meta_graph_def'] as const;
export type GraphSource = (typeof GRAPH_SOURCES)[number];

/** One decoded summary value. `Media` is how what is left encoded is held: as bytes, or as a way back to them. */
export type SummaryData<Media = Uint8Array> =
  | { kind: 'scalar'; value: number }
  | { kind: 'histogram'; histogram: Histogram }
  | { kind: 'image'; width: number; height: number; files: Media[] }
  | { kind: 'audio'; files: Media[]; labels: string[] }
  | { kind: 'text'; shape: number[]; cells: string[] }
  | { kind: 'pr_curve'; curve: PrCurve }
  /**
   * A mesh is written a part at a time, and joined later. `name` replaces its tag. A part's file is its whole summary
   * value.
   */
  | { kind: 'mesh'; name: string; config: string; parts: MeshPart[]; files: Media[] }
  /** It has one file. Graphs with the same checksum look alike. */
  | { kind: 'graph'; source: GraphSource; checksum: number; files: Media[] }
  | { kind: 'layout'; categories: LayoutCategory[] }
  | { kind: 'hparams'; record: HparamsRecord }
  /** Present, but not drawn: `what` is a plugin's name, or says why a value could not be read. */
  | { kind: 'other'; what: string; bytes: number };

/** The kinds that form series. Segments store a kind by its place here. */
export const SERIES_KINDS = ['scalar', 'histogram', 'image', 'audio', 'text', 'pr_curve', 'mesh'] as const;
export type SeriesKind = (typeof SERIES_KINDS)[number];

/** The series whose items are places in their event file. */
export const MEDIA_KINDS = ['image', 'audio', 'mesh'] as const;

/** The kinds that have panels. */
export const TAG_KINDS = [...SERIES_KINDS, 'embedding', 'graph'] as const;
export type TagKind = (typeof TAG_KINDS)[number];
