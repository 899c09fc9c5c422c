import { ChartScatter } from 'lucide-react';
import type { ReactElement } from 'react';
import * as v from 'valibot';
import { MAX_NEIGHBOURS, neighbourCount, type Projection } from '../../../protocol/embeddings';
import type { PanelSettings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { Check, Field, Select } from '../../controls/fields';
import { NumberInput, type NumberRule } from '../../controls/NumberInput';
import { lazyBody } from '../lazy-body';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';

export const EMBEDDING_TILE: TileSize = { width: 350, height: 420, maxRows: 1 };

const USUAL_NEIGHBOURS = 15;
const NEIGHBOURS: NumberRule = {
  isAllowed: (count) => v.is(neighbourCount, count),
  words: `a whole number from 2 to ${MAX_NEIGHBOURS}`,
};
const DISTANCES = [
  ['cosine', 'Cosine'],
  ['euclidean', 'Euclidean'],
] as const;

export function projectionOf(settings: PanelSettings): Projection {
  const { isUmap, is3d, isSphereized = false, isEuclidean, neighbours = USUAL_NEIGHBOURS } = settings;
  const metric = isEuclidean ? 'euclidean' : 'cosine';
  return { method: isUmap ? 'umap' : 'pca', axes: is3d ? 3 : 2, isSphereized, metric, neighbours };
}

function EmbeddingFields({ panel, settings }: PanelProps): ReactElement {
  const set = (change: PanelSettings): void => setPanelSettings(panel.id, change);
  const { metric, isSphereized } = projectionOf(settings);
  return (
    <>
      <Select
        label="Distance"
        value={metric}
        options={DISTANCES}
        onChange={(next) => set({ isEuclidean: next === 'euclidean' || undefined })}
      />
      <Field label="Neighbours">
        <NumberInput
          label="Neighbours"
          value={settings.neighbours}
          placeholder={String(USUAL_NEIGHBOURS)}
          rule={NEIGHBOURS}
          onChange={(neighbours) => set({ neighbours })}
        />
      </Field>
      <Check
        label="Sphereize: centre, and scale to length 1"
        isOn={isSphereized}
        onChange={(isOn) => set({ isSphereized: isOn || undefined })}
      />
      <Check
        label="Draw points as their pictures"
        isOn={!settings.hidesSprites}
        onChange={(isOn) => set({ hidesSprites: !isOn || undefined })}
      />
    </>
  );
}

export const embeddingKind: PanelKind = {
  label: 'Embeddings',
  Icon: ChartScatter,
  Body: lazyBody(async () => (await import('./EmbeddingPanel')).EmbeddingPanel),
  Fields: EmbeddingFields,
  tileSize: () => EMBEDDING_TILE,
  matrixHeight: 320,
  hasFigure: false,
};
