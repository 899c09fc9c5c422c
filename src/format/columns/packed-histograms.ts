/** Many histograms in three buffers, since as objects they cost more to send between threads than to read. */
export interface PackedHistograms {
  tags: string[];
  /** A row of `HISTOGRAM_FIELDS` numbers per histogram. */
  table: Float64Array<ArrayBuffer>;
  edges: Float64Array<ArrayBuffer>;
  counts: Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;
}

/** A row of the table. `tag` is an index into `tags`. There is one inner edge fewer than there are buckets. */
export const HISTOGRAM = {
  tag: 0,
  step: 1,
  wallTime: 2,
  byteOffset: 3,
  low: 4,
  high: 5,
  total: 6,
  edgesAt: 7,
  countsAt: 8,
  buckets: 9,
} as const;
export const HISTOGRAM_FIELDS = 10;
