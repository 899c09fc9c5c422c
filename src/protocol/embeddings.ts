import * as v from 'valibot';
import type { Legend } from '../analysis/embeddings/coloring';
import type { Metric, Neighbour } from '../analysis/embeddings/neighbours';
import type { Frame, OwnFrame } from './items';

/** How far the stage under way is. */
export interface WorkProgress {
  doing: string;
  share: number;
}

/** The reply to a query that can take long. The work goes on for as long as someone keeps asking. */
export type Eventually<Result> = { result: Result } | { progress: WorkProgress };

/** What a run has nearest to a frame. */
export interface EmbeddingRef {
  tag: string;
  run: string;
  frame: Frame;
}

export interface EmbeddingOutline extends EmbeddingRef {
  frame: OwnFrame;
  hasStep: boolean;
  /** Changes when any of its files does. */
  stamp: string;
}

export interface Projection {
  method: 'pca' | 'umap';
  axes: 2 | 3;
  isSphereized: boolean;
  /** These two are UMAP's. */
  metric: Metric;
  neighbours: number;
}

export interface LayoutQuery {
  of: EmbeddingRef;
  /** The layout is turned to lie like this one's, which keeps the picture steady from step to step. */
  anchor: EmbeddingRef;
  projection: Projection;
}

export interface EmbeddingLayout {
  points: number;
  dimensions: number;
  /** Three for each point, from -1 to 1. One that is left out has NaN, or lies past the end. */
  positions: Float32Array;
  /** PCA's share of the variance along each axis. */
  explained?: number[];
  /** How many points UMAP laid out, where it placed the others among them. */
  sampled?: number;
  /** Sentences that name their file. */
  problems: string[];
}

export interface LabelsQuery {
  /** They share one legend. */
  of: EmbeddingRef[];
  anchor: EmbeddingRef;
  /** Absent for the likeliest, and empty for none. */
  column?: string;
}

export interface EmbeddingLabels {
  columns: string[];
  /** The one that the colours stand for, or empty. */
  column: string;
  legend?: Legend;
  each: PointLabels[];
}

export interface PointLabels {
  /** By point. It may have fewer than there are points, and so may `codes`. */
  names: string[];
  /** Whether names tell points apart, as words do and classes do not. */
  areDistinct: boolean;
  codes: Uint8Array;
  /** With its metadata, in sentences that name the file. */
  problems: string[];
}

export interface PointQuery {
  of: EmbeddingRef;
  point: number;
  /** Absent, it asks only for the cells. */
  nearest?: Pick<Projection, 'metric' | 'isSphereized'> & { count: number };
}

export interface PointDetails {
  cells: [column: string, cell: string][];
  /** By point, the nearest first. */
  neighbours: Neighbour[];
}

export interface Sprite {
  path: string;
  bytes: Uint8Array;
  /** The width and the height of one point's picture. */
  cell: number[];
}

export const MAX_NEIGHBOURS = 200;
export const neighbourCount = v.pipe(v.number(), v.integer(), v.minValue(2), v.maxValue(MAX_NEIGHBOURS));
