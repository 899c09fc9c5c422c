import type { SeriesKind } from '../../format/summary';
import { scalarKind } from '../charts/ScalarPanel';
import { histogramKind } from '../histograms/HistogramPanel';
import { imageKind } from '../media/ImagePanel';
import type { PanelKind } from './panel-kind';

/** In the order of their chips. */
export const PANEL_KINDS: Record<SeriesKind, PanelKind> = {
  scalar: scalarKind,
  image: imageKind,
  histogram: histogramKind,
  text: imageKind,
  audio: imageKind,
  pr_curve: imageKind,
};
