import { fractionOn, type Scale, valueOn } from '../../analysis/series/scale';
import type { Highlight } from '../../store/hover';
import type { Size } from '../hooks/use-size';
import type { Tick } from './ticks';

// A chart as plain data: a geometry (size, axes and ticks) and a list of shapes in pixels. `paint.ts` draws a scene on
// a canvas, and `figure-svg.ts` writes the same scene as SVG.

export interface Axis {
  scale: Scale;
  ticks: Tick[];
  title: string;
}

export interface Rect extends Size {
  left: number;
  top: number;
}

export interface Geometry extends Size {
  plot: Rect;
  x: Axis;
  y: Axis;
  right?: Axis;
  hasGrid: boolean;
}

export interface Ink {
  color: string;
  alpha: number;
  /** What it stands for, and its colour while that is highlighted. */
  owner?: Highlight;
  liftedColor?: string;
}

export type PixelOf = (value: number) => number;

/** Points are x and y in turn, in CSS pixels from the picture's corner. A NaN y breaks a line. */
export type Shape = Ink &
  (
    | {
        kind: 'line';
        points: Float32Array;
        width: number;
        dash?: readonly number[];
        isDense?: boolean;
        isFaint?: boolean;
      }
    | { kind: 'fill'; points: Float32Array }
    | { kind: 'dots'; points: Float32Array; radius: number }
    | { kind: 'text'; x: number; y: number; text: string; anchor: 'start' | 'end'; halo: string }
    | { kind: 'raster'; rect: Rect; columns: number; pixels: Uint8ClampedArray<ArrayBuffer> }
  );

/** A chart, ready for the canvas or for a figure. */
export interface Scene {
  geometry: Geometry;
  shapes: Shape[];
}

export const FONT_SIZE = 11;
export const FONT_FAMILY = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif";
/** A generous width for one character of a label. */
export const CHARACTER_WIDTH = 6.9;
export const TICK_GAP = 6;
/** Shapes may pass the plot's edge by this much, so that a dot on the edge is whole. */
export const CLIP_MARGIN = 3;

const TOP = 8;
const BOTTOM = 22;
const MIN_LEFT = 42;

export const xTickCount = ({ width }: Size): number => Math.min(12, Math.round(width / 75));
export const yTickCount = ({ height }: Size): number => Math.min(10, Math.floor(height / 32));
export const plotHeightOf = ({ height }: Size): number => Math.max(1, height - TOP - BOTTOM);

const widthOf = (label: string): number => label.length * CHARACTER_WIDTH;

/** Makes room for the labels, and drops those that would touch. */
export function geometryOf(size: Size, axes: Pick<Geometry, 'x' | 'y' | 'right'>, hasGrid = true): Geometry {
  const roomFor = ({ ticks }: Axis): number =>
    Math.ceil(
      Math.min(0.4 * size.width, Math.max(MIN_LEFT, ...ticks.map(({ label }) => widthOf(label) + TICK_GAP + 2))),
    );
  const left = roomFor(axes.y);
  const width = Math.max(1, size.width - left - (axes.right ? roomFor(axes.right) : 14));
  let freeFrom = 0;
  const ticks = axes.x.ticks.filter(({ at, label }) => {
    const [start, end] = [left + at * width - widthOf(label) / 2, left + at * width + widthOf(label) / 2];
    if (start < freeFrom || end > size.width + 2) return false;
    freeFrom = end + TICK_GAP;
    return true;
  });
  return {
    ...size,
    ...axes,
    x: { ...axes.x, ticks },
    hasGrid,
    plot: { left, top: TOP, width, height: plotHeightOf(size) },
  };
}

/** Limits a pixel far outside the plot: a line to it keeps nearly its slope, and no renderer overflows. */
const clamp = (pixel: number): number => Math.max(-1e5, Math.min(1e5, pixel));

export function xPixelOn({ plot, x }: Geometry): PixelOf {
  const fractionOf = fractionOn(x.scale);
  return (value) => clamp(plot.left + fractionOf(value) * plot.width);
}

export function yPixelOn({ plot }: Geometry, { scale }: Axis): PixelOf {
  const fractionOf = fractionOn(scale);
  return (value) => clamp(plot.top + (1 - fractionOf(value)) * plot.height);
}

export function xValueAt({ plot, x }: Geometry, pixel: number): number {
  return valueOn(x.scale, (pixel - plot.left) / plot.width);
}

/** Widens a scale by a share of its length at both ends, unless that would overflow. */
export function padded(scale: Scale, share = 0.05): Scale {
  const [min, max] = [valueOn(scale, -share), valueOn(scale, 1 + share)];
  const isUsable = Number.isFinite(min) && Number.isFinite(max) && min < max && (!scale.isLog || min > 0);
  return isUsable ? { ...scale, range: [Math.min(min, scale.range[0]), Math.max(max, scale.range[1])] } : scale;
}
