import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Panel } from '../../store/selectors/panels';
import type { Settings } from '../../store/view/view';

/** In `matrix`, the Ranks tab, every run has a column of its own in one row. */
export type Place = 'card' | 'full' | 'matrix';

export interface PanelProps {
  panel: Panel;
  /** The visible runs that have it. In the matrix: every column, whether it has it or not. */
  runs: string[];
  settings: Settings;
  place: Place;
}

/** The least width and the usual height of one run's tile, and how many rows of them a card grows to. */
export interface TileSize {
  width: number;
  height: number;
  maxRows: number;
  /** The shape of its content, if that is fixed: a wide one needs less height. */
  aspect?: number;
}

export interface PanelKind {
  /** On the chip that filters by it. */
  label: string;
  /** Beside its tags in the sidebar. */
  Icon: LucideIcon;
  Body: ComponentType<PanelProps>;
  /** Its own part of the panel's menu. */
  Fields?: ComponentType<PanelProps>;
  /** Undefined where all runs share one chart. */
  tileSize(settings: Settings, panel: Panel): TileSize | undefined;
  /** Of a tile in the matrix, where the usual height there is too low. */
  matrixHeight?: number;
  /** Whether it draws with `Plot`, and so can be saved as a figure. */
  hasFigure: boolean;
}
