import { Undo2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import { selectLabelOf } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { pinStep, setZoom, undoZoom } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { Chip } from '../../controls/fields';
import { describeXAxis, formatRange } from '../../panels/scalars/x-axis';

/** Whatever narrows the view now, each with its way back. */
export function ViewChips(): ReactElement {
  const { zoom, pinnedStep, spotlight } = useStore((state) => state.view);
  const canUndo = useStore(({ zoomHistory }) => zoomHistory.length > 0);
  const labelOf = useStore(selectLabelOf);
  return (
    <>
      {spotlight.length > 0 && (
        <Chip removeLabel="Clear the spotlight" onRemove={() => updateView({ spotlight: [] })}>
          Spotlight: {spotlight.length > 2 ? plural(spotlight.length, 'run') : spotlight.map(labelOf).join(', ')}
        </Chip>
      )}
      {pinnedStep !== undefined && (
        <Chip removeLabel="Unpin the step" onRemove={() => pinStep(undefined)}>
          Pinned step {formatCount(pinnedStep)}
        </Chip>
      )}
      {zoom && (
        <Chip removeLabel="Reset the zoom" onRemove={() => setZoom(undefined)}>
          {describeXAxis(zoom.axis).title} {formatRange(zoom.axis, zoom.range)}
        </Chip>
      )}
      {canUndo && <IconButton icon={Undo2} label="Undo zoom" onClick={undoZoom} />}
    </>
  );
}
