import type { Size } from '../hooks/use-size';
import type { Scene } from './scene';

export interface LegendEntry {
  label: string;
  color: string;
  dash?: readonly number[];
  /** It explains a kind of line, and names no run or tag. Such entries have rows of their own. */
  isKey?: boolean;
  /** Its sample is an upright rule, a faint line or a patch, and not a plain line. */
  sample?: 'rule' | 'faint' | 'patch';
}

/** Draws a plot again, at another size and in the light theme. */
export interface FigureSource {
  /** Names it among several plots of one panel. */
  caption?: string;
  draw(size: Size): Promise<{ scene: Scene; legend: LegendEntry[] }>;
}

export const figureSources = new WeakMap<Element, FigureSource>();

/** The plots that a panel shows now, in reading order. */
export function figureSourcesIn(panel: Element): FigureSource[] {
  return [...panel.querySelectorAll('.plot')].flatMap((plot) => figureSources.get(plot) ?? []);
}
