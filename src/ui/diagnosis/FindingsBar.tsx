import { Bell, BellRing, ChartNoAxesGantt, CircleCheck, Info, LoaderCircle, TriangleAlert, X } from 'lucide-react';
import { lazy, type ReactElement, type ReactNode, Suspense, useState } from 'react';
import { isNote } from '../../analysis/findings/finding';
import { formatCount, plural } from '../../analysis/format-number';
import type { RunFinding } from '../../protocol/changes';
import { highlighting, setHighlight } from '../../store/hover';
import { canNotify, markNewsSeen, setNotifies, useNews } from '../../store/news';
import { pagePart } from '../../store/page-parts';
import { selectAllClear, selectFindingRows } from '../../store/selectors/findings';
import { selectActiveFindings } from '../../store/selectors/runs';
import { selectScalarTags } from '../../store/selectors/sections';
import { selectHasTraces } from '../../store/selectors/tabs';
import { type State, updateView, useStore } from '../../store/store';
import { showFinding } from '../../store/view/evidence';
import { findingId } from '../../store/view/run-references';
import { BarButton, IconButton } from '../controls/Button';
import { Timeline } from './Timeline';
import './diagnosis.css';

const MAX_COMPANIONS = 2;

const ProfileAgrees = lazy(pagePart(async () => ({ default: (await import('./ProfileAgrees')).ProfileAgrees })));

/** Where there are scalars it always takes a line, so that the charts do not jump when the search ends. */
export function FindingsBar(): ReactNode {
  const rows = useStore(selectFindingRows);
  const hasFaults = useStore((state) => selectActiveFindings(state).length > 0);
  const canBeChecked = useStore(
    (state) => selectScalarTags(state).size > 0 && !state.logdirs.some(({ wasCancelled }) => wasCancelled),
  );
  const showsTimeline = useStore(({ view }) => view.showsTimeline);
  const [showsAll, setShowsAll] = useState(false);
  if (rows.length === 0 && !canBeChecked) return null;
  const shown = showsAll ? rows : rows.slice(0, hasFaults ? 1 : 0);
  const rest = rows.slice(hasFaults ? 1 : 0).flat();
  const areNotes = rest.every(({ kind }) => isNote(kind));
  const more = rest.length > 0 && (
    <button type="button" className="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Fewer' : areNotes ? plural(rest.length, 'note') : `${formatCount(rest.length)} more`}
    </button>
  );
  return (
    <>
      <div className={hasFaults ? 'diagnosis some' : 'diagnosis'} onPointerDown={markNewsSeen} onKeyDown={markNewsSeen}>
        <section className="findings" aria-label="Findings" aria-live="polite">
          {!hasFaults && <AllClear>{more}</AllClear>}
          {shown.map((alike, index) => (
            <FindingRow key={`${index} ${findingId(alike[0])}`} alike={alike}>
              {hasFaults && index === 0 && more}
            </FindingRow>
          ))}
        </section>
        <div className="diagnosis-actions">
          <NotifySwitch />
          <BarButton
            icon={ChartNoAxesGantt}
            label="Timeline"
            title="Where the time went"
            aria-expanded={showsTimeline}
            onClick={() => updateView({ showsTimeline: !showsTimeline })}
          />
        </div>
      </div>
      {showsTimeline && <Timeline />}
    </>
  );
}

function selectDismissedCount({ findings = [], silences, view }: State): number {
  if (view.dismissedFindings.length === 0) return 0;
  const dismissed = new Set(view.dismissedFindings);
  return [...silences, ...findings].filter((each) => dismissed.has(findingId(each))).length;
}

function AllClear({ children }: { children: ReactNode }): ReactElement {
  const hidden = useStore(selectDismissedCount);
  const text = useStore((state) => selectAllClear(state)?.text);
  const isThorough = useStore((state) => selectAllClear(state)?.isThorough);
  const Icon = text === undefined ? LoaderCircle : isThorough && hidden === 0 ? CircleCheck : Info;
  return (
    <div className="finding muted">
      <Icon aria-hidden />
      <p>{text === undefined ? 'Checking the logs…' : hidden > 0 ? `${plural(hidden, 'finding')} dismissed.` : text}</p>
      {hidden > 0 && (
        <button type="button" className="link" onClick={() => updateView({ dismissedFindings: [] })}>
          Show again
        </button>
      )}
      {children}
    </div>
  );
}

/** One row for similar findings. It shows the worst, and the others can be unfolded. */
function FindingRow({ alike, children }: { alike: RunFinding[]; children?: ReactNode }): ReactElement {
  const [finding, ...others] = alike;
  const [isUnfolded, setIsUnfolded] = useState(false);
  const hasTraces = useStore(selectHasTraces);
  const dismissing = isUnfolded ? [finding] : alike;
  const companions = finding.moved.slice(0, MAX_COMPANIONS).map(({ message }) => message);
  return (
    <>
      <div className="finding" {...highlighting({ run: finding.runs[0] ?? '' })}>
        {isNote(finding.kind) ? (
          <Info className="muted" aria-hidden />
        ) : (
          <TriangleAlert className="warning" aria-hidden />
        )}
        <p className="grow">
          {finding.message}
          {companions.length > 0 && <span className="muted"> {companions.join(' ')}</span>}
          {hasTraces && (
            <Suspense>
              <ProfileAgrees finding={finding} />
            </Suspense>
          )}
        </p>
        {others.length > 0 && (
          <button type="button" className="link" aria-expanded={isUnfolded} onClick={() => setIsUnfolded(!isUnfolded)}>
            {formatCount(others.length)} like it
          </button>
        )}
        {children}
        <button
          type="button"
          className="link strong"
          onClick={() => {
            // The other runs are evidence too, and the highlight dims them.
            setHighlight(undefined);
            showFinding(finding);
          }}
        >
          Show me
        </button>
        <IconButton
          icon={X}
          label={dismissing.length > 1 ? `Dismiss these ${dismissing.length} findings` : 'Dismiss this finding'}
          onClick={() => {
            // A removed row gets no pointer-leave event, so its highlight would stay.
            setHighlight(undefined);
            updateView(({ dismissedFindings }) => ({
              dismissedFindings: [...new Set([...dismissedFindings, ...dismissing.map(findingId)])],
            }));
          }}
        />
      </div>
      {isUnfolded && (
        <div className="findings-alike">
          {others.map((other, index) => (
            <FindingRow key={`${index} ${findingId(other)}`} alike={[other]} />
          ))}
        </div>
      )}
    </>
  );
}

function NotifySwitch(): ReactNode {
  const isFollowing = useStore(({ logdirs }) => logdirs.some((logdir) => logdir.isFollowing));
  const notifies = useNews((news) => news.notifies);
  if (!isFollowing || !canNotify()) return null;
  return (
    <IconButton
      icon={notifies ? BellRing : Bell}
      label="Notify me of new findings"
      aria-pressed={notifies}
      onClick={() => void setNotifies(!notifies)}
    />
  );
}
