import { type ReactElement, type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { whenSettled } from '../../store/activity';
import type { Panel, Section } from '../../store/selectors/panels';
import {
  selectListedRuns,
  selectPageSettings,
  selectPanelSettings,
  selectVisibleRuns,
} from '../../store/selectors/runs';
import { isWriteUp } from '../../store/selectors/write-up';
import { DASHBOARD, EVIDENCE, selectRunsOf, selectSections } from '../../store/selectors/sections';
import { selectIsLoading, updateView, useStore } from '../../store/store';
import { Button } from '../controls/Button';
import { useUnfinished } from '../hooks/turns';
import { IsOffScreen } from '../hooks/use-query';
import { useSize } from '../hooks/use-size';
import { useRowsIn } from '../hooks/use-virtual-rows';
import { showTooltip } from '../plot/Tooltip';
import { NoRunMatches } from '../shell/sidebar/NoRunMatches';
import { WhyEmpty } from '../tabs/files/WhyEmpty';
import { WriteUpCard, writeUpTiles } from '../write-up/WriteUpCard';
import { CARD_CHROME, columnsFor, fittedTo, GAP, gridRows, HEADING_HEIGHT } from './grid-rows';
import { PANEL_KINDS } from './kinds';
import type { TileSize } from './panel-kind';
import { PanelCard } from './PanelCard';
import { useReveal } from './reveal';
import { SectionHeading } from './SectionHeading';
import './panels.css';

const NO_SECTIONS: Section[] = [];
const MATRIX_TILE: TileSize = { width: 200, height: 170, maxRows: 1 };

interface PanelGridProps {
  matrixRuns?: string[];
  /** Called with the height that would show the whole grid. */
  onHeight?(pixels: number): void;
}

/**
 * The grid of sections and panels. Only rows near the screen are rendered. With `matrixRuns` it is the Ranks tab's
 * matrix: a row per panel, and a column per run.
 */
export function PanelGrid({ matrixRuns, onHeight }: PanelGridProps): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const room = (size?.width ?? 0) - 2 * GAP;
  // Without a run, only the cards of absent tags would be left, and they would hide the reason.
  const sections = useStore((state) =>
    state.catalog.runs.length > 0 && selectVisibleRuns(state).size === 0 ? NO_SECTIONS : selectSections(state),
  );
  const runsOf = useStore(selectRunsOf);
  const pageSettings = useStore(selectPageSettings);
  const ownSettings = useStore(selectPanelSettings);
  const chosenColumns = useStore((state) => state.view.columns);
  const width = matrixRuns ? Math.max(room, matrixRuns.length * MATRIX_TILE.width + CARD_CHROME.width) : room;
  const evidenceHeight = sections[0]?.id === EVIDENCE ? size?.height : undefined;

  const rows = useMemo(() => {
    if (room <= 0) return [];
    if (matrixRuns)
      return gridRows(sections, width, { columns: 1 }, ({ kind }) => ({
        size: { ...MATRIX_TILE, height: PANEL_KINDS[kind].matrixHeight ?? MATRIX_TILE.height },
        count: 1,
      }));
    const fitted =
      evidenceHeight && !chosenColumns && fittedTo({ width, height: evidenceHeight }, sections[0].panels.length);
    return gridRows(
      sections,
      width,
      fitted || { columns: columnsFor(width, chosenColumns), fillsRows: !chosenColumns },
      (panel) => {
        if (isWriteUp(panel.id)) return writeUpTiles(panel.id);
        const own = ownSettings[panel.id];
        const tile = PANEL_KINDS[panel.kind].tileSize(own ? { ...pageSettings, ...own } : pageSettings, panel);
        return tile && { size: tile, count: runsOf(panel).length };
      },
    );
  }, [sections, room, width, evidenceHeight, chosenColumns, matrixRuns, ownSettings, pageSettings, runsOf]);

  const hasSettled = useHasSettled();
  const { virtualizer, items } = useRowsIn(scroller, size, {
    count: rows.length,
    estimateSize: (index) => rows[index].height,
    // Rows off screen are not rendered until the load has ended, since they would slow it down.
    overscan: hasSettled ? 1 : 0,
  });
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, rows]);
  useEffect(() => onHeight?.(rows.reduce((sum, row) => sum + row.height, 0)), [onHeight, rows]);

  const filter = useStore(({ view }) => `${view.kind} ${view.tagFilter}`);
  const scrolledFor = useRef(filter);
  useLayoutEffect(() => {
    if (scrolledFor.current !== filter) scroller.current?.scrollTo(0, 0);
    scrolledFor.current = filter;
  }, [filter]);
  const wanted = useReveal(({ panelId }) => panelId);
  useEffect(() => {
    if (wanted === undefined || rows.length === 0) return;
    const index = rows.findIndex(({ cells }) => cells.some(({ panel }) => panel.id === wanted));
    if (index >= 0)
      scroller.current?.scrollTo(
        0,
        rows.slice(0, index).reduce((top, row) => top + row.height, 0),
      );
    useReveal.setState({ panelId: undefined });
  }, [wanted, rows]);

  useUnfinished(sections.length > 0 && items.length === 0 && room > 0);
  return (
    <div
      ref={scroller}
      className={evidenceHeight ? 'grid-scroll evidence' : 'grid-scroll'}
      onScroll={() => showTooltip(undefined)}
    >
      {sections.length === 0 ? (
        <NoPanels />
      ) : (
        <div className="grid" style={{ width, height: virtualizer.getTotalSize() }}>
          {items.flatMap(({ index, start: top }): ReactNode[] => {
            const { height, headings, cells } = rows[index];
            const { startIndex = 0, endIndex = Infinity } = virtualizer.range ?? {};
            const above = headings.length > 0 ? HEADING_HEIGHT : 0;
            // A heading comes before its cards in the order of reading too.
            return [...headings, ...cells]
              .sort((a, b) => a.left - b.left)
              .map((placed: (typeof headings)[number] & { panel?: Panel }) => {
                const { section, panel, left, width } = placed;
                if (!panel)
                  return (
                    <SectionHeading key={section.id} section={section} box={{ top, left, width, height: above }} />
                  );
                return (
                  <div
                    key={`${section.id}\n${panel.id}`}
                    className="grid-cell"
                    style={{ top: top + above, left, width, height: height - above - GAP }}
                  >
                    <IsOffScreen value={index < startIndex || index > endIndex}>
                      {isWriteUp(panel.id) ? (
                        <WriteUpCard id={panel.id} />
                      ) : (
                        <PanelCard
                          panel={panel}
                          runs={matrixRuns ?? runsOf(panel)}
                          place={matrixRuns ? 'matrix' : 'card'}
                          isOnDashboard={section.id === DASHBOARD}
                        />
                      )}
                    </IsOffScreen>
                  </div>
                );
              });
          })}
        </div>
      )}
    </div>
  );
}

/** True once the findings have come, and all that is on screen has been drawn. */
function useHasSettled(): boolean {
  const hasFindings = useStore((state) => state.findings !== undefined);
  const [isDrawn, setIsDrawn] = useState(false);
  if (isDrawn && !hasFindings) setIsDrawn(false);
  useEffect(() => (hasFindings ? whenSettled(() => setIsDrawn(true)) : undefined), [hasFindings]);
  return isDrawn;
}

/** Says why there is nothing to draw, with the way out. */
function NoPanels(): ReactElement {
  const hasTags = useStore(({ catalog }) => catalog.tags.length > 0);
  const hasRuns = useStore((state) => selectVisibleRuns(state).size > 0);
  const isLoading = useStore(selectIsLoading);
  const tagFilter = useStore(({ view }) => view.tagFilter);
  const isFilteredOut = useStore((state) => state.view.runFilter !== '' && selectListedRuns(state).length === 0);
  if (!hasTags) return isLoading ? <p className="message">Reading…</p> : <WhyEmpty />;
  if (isFilteredOut) return <NoRunMatches />;
  return hasRuns ? (
    <div className="message">
      <h2>{tagFilter ? `No tag matches “${tagFilter}”` : 'The chosen runs have nothing of this kind'}</h2>
      <Button onClick={() => updateView({ tagFilter: '', kind: 'all' })}>Show all tags</Button>
    </div>
  ) : (
    <div className="message">
      <h2>No run is selected</h2>
      <Button onClick={() => updateView({ runFilter: '', selection: { mode: 'except', runs: [] } })}>
        Show all runs
      </Button>
    </div>
  );
}
