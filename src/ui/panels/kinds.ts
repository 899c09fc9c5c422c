import type { TagKind } from '../../format/decode/summary';
import { audioKind } from './audio/AudioPanel';
import { embeddingKind } from './embeddings/embedding-kind';
import { graphKind } from './graphs/graph-kind';
import { histogramKind } from './histograms/HistogramPanel';
import { imageKind } from './images/ImagePanel';
import { meshKind } from './meshes/mesh-kind';
import type { PanelKind } from './panel-kind';
import { prCurveKind } from './pr-curves/PrCurvePanel';
import { scalarKind } from './scalars/ScalarPanel';
import { textKind } from './text/TextPanel';

/** In the order of their chips. */
export const PANEL_KINDS: Record<TagKind, PanelKind> = {
  scalar: scalarKind,
  image: imageKind,
  histogram: histogramKind,
  text: textKind,
  audio: audioKind,
  pr_curve: prCurveKind,
  mesh: meshKind,
  embedding: embeddingKind,
  graph: graphKind,
};
