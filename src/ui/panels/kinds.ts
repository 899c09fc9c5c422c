import type { SeriesKind } from '../../format/summary';
import { audioKind } from '../audio/AudioPanel';
import { scalarKind } from '../charts/ScalarPanel';
import { histogramKind } from '../histograms/HistogramPanel';
import { imageKind } from '../media/ImagePanel';
import { prCurveKind } from '../pr-curves/PrCurvePanel';
import { textKind } from '../text/TextPanel';
import type { PanelKind } from './panel-kind';

/** In the order of their chips. */
export const PANEL_KINDS: Record<SeriesKind, PanelKind> = {
  scalar: scalarKind,
  image: imageKind,
  histogram: histogramKind,
  text: textKind,
  audio: audioKind,
  pr_curve: prCurveKind,
};
