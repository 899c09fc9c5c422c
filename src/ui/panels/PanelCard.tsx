import { Maximize2, Pin } from 'lucide-react';
import { memo, type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { plural } from '../../analysis/format-number';
import { type Panel, twinsKeyOf } from '../../store/selectors/panels';
import { selectSettings } from '../../store/selectors/runs';
import { selectPanel, selectRunsOf } from '../../store/selectors/sections';
import { updateView, useStore } from '../../store/store';
import { togglePin } from '../../store/view/view-actions';
import { IconButton } from '../controls/Button';
import { ErrorBoundary } from '../controls/ErrorBoundary';
import { focusRegion } from '../controls/keep-focus';
import { PathText } from '../controls/labels';
import { Dialog } from '../controls/overlays';
import { Stallable } from '../controls/Stallable';
import { useInTurn } from '../hooks/turns';
import { PANEL_KINDS } from './kinds';
import type { Place } from './panel-kind';
import { PanelMenu } from './PanelMenu';
import { dragProps, dropProps } from './reordering';
import { useReveal } from './reveal';
import { TagDescription } from './text/TagDescription';

interface PanelCardProps {
  panel: Panel;
  runs: string[];
  place: Place;
  isOnDashboard?: boolean;
}

export const PanelCard = memo(function PanelCard({
  panel,
  runs,
  place,
  isOnDashboard = false,
}: PanelCardProps): ReactElement {
  const figure = useRef<HTMLElement>(null);
  const settings = useStore(useShallow((state) => selectSettings(state, panel.id)));
  const isPinned = useStore(({ view }) => view.pins.includes(panel.id));
  const hasTurn = useInTurn(true);
  const takesFocus = useReveal(({ focusId }) => focusId === panel.id);
  useEffect(() => {
    if (!takesFocus || !hasTurn || !figure.current) return;
    focusRegion(figure.current.querySelector<HTMLElement>('.plot[tabindex]') ?? figure.current);
    useReveal.setState({ focusId: undefined });
  }, [takesFocus, hasTurn]);
  const { Body } = PANEL_KINDS[panel.kind];
  const title = settings.title || panel.title || '(no name)';
  const props = { panel, runs, settings, place };
  const problems = panel.problems.join(' ');
  return (
    <figure ref={figure} className={`panel ${place}`} aria-label={title} {...(isOnDashboard && dropProps(panel.id))}>
      <div className="panel-head row" {...(isOnDashboard && dragProps(panel.id))}>
        <h3 className="row grow">
          <PathText text={title} />
        </h3>
        {panel.twinUnits && place === 'card' && !isOnDashboard && <TwinsSwitch panel={panel} />}
        {panel.ownRuns && <span className="small muted own-runs">Fixed to {plural(runs.length, 'run')}</span>}
        {hasTurn && (
          <div className="panel-actions">
            {!panel.id.startsWith('custom:') && (
              <IconButton
                icon={Pin}
                label={isPinned ? 'Unpin from the dashboard' : 'Pin to the dashboard'}
                aria-pressed={isPinned}
                onClick={() => togglePin(panel.id)}
              />
            )}
            {place !== 'full' && (
              <IconButton icon={Maximize2} label="Full screen" onClick={() => updateView({ fullScreen: panel.id })} />
            )}
            <PanelMenu {...props} title={title} figure={figure} isOnDashboard={isOnDashboard} />
          </div>
        )}
      </div>
      {panel.tags.length === 0 ? (
        <p className="message">{problems || 'Add a tag, a pattern or a formula.'}</p>
      ) : (
        <>
          <TagDescription tags={panel.tags} />
          <Stallable>
            <ErrorBoundary what="This panel">{hasTurn && <Body {...props} />}</ErrorBoundary>
          </Stallable>
          {problems && (
            <p className="panel-note warning" title={problems}>
              {problems}
            </p>
          )}
        </>
      )}
    </figure>
  );
});

function TwinsSwitch({ panel: { id, twinUnits = [] } }: { panel: Panel }): ReactElement {
  const key = twinsKeyOf(id);
  const isOpen = useStore(({ view }) => view.openSections[key] ?? false);
  return (
    <button
      type="button"
      className="link small"
      aria-expanded={isOpen}
      onClick={() => updateView(({ openSections }) => ({ openSections: { ...openSections, [key]: !isOpen } }))}
    >
      {isOpen ? 'Hide' : 'Also by'} {twinUnits.join(', ')}
    </button>
  );
}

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
