import { Network } from 'lucide-react';
import { lazyBody } from '../lazy-body';
import type { PanelKind, TileSize } from '../panel-kind';

/** One picture across the page, however many runs there are. */
export const WHOLE_ROW: TileSize = { width: 4000, height: 590, maxRows: 1 };

export const graphKind: PanelKind = {
  label: 'Graphs',
  Icon: Network,
  Body: lazyBody(async () => (await import('./GraphPanel')).GraphPanel),
  tileSize: () => WHOLE_ROW,
  hasFigure: false,
};
