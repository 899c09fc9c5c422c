import type { ReactNode } from 'react';
import { selectPanel, selectRunsOf } from '../../store/selectors/sections';
import { updateView, useStore } from '../../store/store';
import { Dialog } from '../controls/overlays';
import { PanelCard } from './PanelCard';

export function FullScreen(): ReactNode {
  const panel = useStore((state) => selectPanel(state, state.view.fullScreen));
  const runsOf = useStore(selectRunsOf);
  return (
    panel && (
      <Dialog
        title={`${panel.title}, full screen`}
        size="full"
        hidesTitle
        onClose={() => updateView({ fullScreen: undefined })}
      >
        <PanelCard panel={panel} runs={runsOf(panel)} place="full" />
      </Dialog>
    )
  );
}
