import { Box } from 'lucide-react';
import type { ReactElement } from 'react';
import { setPanelSettings } from '../../../store/view/view-actions';
import { Select } from '../../controls/fields';
import { lazyBody } from '../lazy-body';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';

export const MESH_TILE: TileSize = { width: 220, height: 270, maxRows: 2 };

const LOOKS = [
  ['logged', 'As logged'],
  ['surface', 'Surfaces'],
  ['wireframe', 'Wireframe'],
  ['points', 'Points'],
] as const;

function MeshFields({ panel, settings }: PanelProps): ReactElement {
  return (
    <Select
      label="Faces"
      value={settings.meshLook ?? 'logged'}
      options={LOOKS}
      onChange={(look) => setPanelSettings(panel.id, { meshLook: look === 'logged' ? undefined : look })}
    />
  );
}

export const meshKind: PanelKind = {
  label: 'Meshes',
  Icon: Box,
  Body: lazyBody(async () => (await import('./MeshPanel')).MeshPanel),
  Fields: MeshFields,
  tileSize: () => MESH_TILE,
  hasFigure: false,
};
