import { CircleCheck, LoaderCircle, TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { highlighting, setHighlight } from '../../../store/hover';
import { selectActiveFindings, selectGroups } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { showFinding } from '../../../store/view/evidence';
import { findingId } from '../../../store/view/run-references';
import { IconButton } from '../../controls/Button';
import './ranks.css';

/** Where there are groups it always takes one line, so that the charts do not jump when the search ends. */
export function FindingsBar(): ReactNode {
  const active = useStore(selectActiveFindings);
  const found = useStore(({ findings }) => findings);
  const groups = useStore(selectGroups);
  const dismissed = useStore(({ view }) => view.dismissedFindings);
  const wasCancelled = useStore(({ logdirs }) => logdirs.some((logdir) => logdir.wasCancelled));
  const [showsAll, setShowsAll] = useState(false);
  const hidden = found?.filter((each) => dismissed.includes(findingId(each))).length ?? 0;
  if (active.length + hidden === 0 && (wasCancelled || !groups.some(({ runs }) => runs.length > 1))) return null;
  const noun = groups.every(({ areRanks }) => areRanks) ? 'rank' : 'run';
  const Icon = found ? CircleCheck : LoaderCircle;
  return (
    <section className={active.length > 0 ? 'findings some' : 'findings'} aria-label="Findings" aria-live="polite">
      {active.slice(0, showsAll ? undefined : 1).map((finding, index) => (
        <div
          key={`${index} ${findingId(finding)}`}
          className="finding"
          {...highlighting({ run: finding.runs[0] ?? '' })}
        >
          <TriangleAlert className="warning" aria-hidden />
          <p className="grow">{finding.message}</p>
          {index === 0 && active.length > 1 && (
            <button type="button" className="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? 'Fewer' : `${active.length - 1} more`}
            </button>
          )}
          <button type="button" className="link strong" onClick={() => showFinding(finding)}>
            Show me
          </button>
          <IconButton
            icon={X}
            label="Dismiss this finding"
            onClick={() => {
              // A row that is removed is never left, and its highlight would stay.
              setHighlight(undefined);
              updateView({ dismissedFindings: [...dismissed, findingId(finding)] });
            }}
          />
        </div>
      ))}
      {active.length === 0 && (
        <div className="finding muted">
          <Icon aria-hidden />
          <p>
            {!found
              ? `Comparing the ${noun}s…`
              : hidden > 0
                ? `${plural(hidden, 'finding')} dismissed.`
                : `No ${noun} stands out.`}
          </p>
          {hidden > 0 && (
            <button type="button" className="link" onClick={() => updateView({ dismissedFindings: [] })}>
              Show again
            </button>
          )}
        </div>
      )}
    </section>
  );
}
