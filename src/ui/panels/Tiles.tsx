import { ChevronLeft, ChevronRight, TriangleAlert } from 'lucide-react';
import { type ReactElement, type ReactNode, type RefObject, useMemo, useRef, useState } from 'react';
import { formatCount } from '../../analysis/format-number';
import { highlighting, useHover } from '../../store/hover';
import { selectDrawnOver, selectFlaggedRuns, selectLabelOf } from '../../store/selectors/runs';
import { useStore } from '../../store/store';
import { Button, IconButton } from '../controls/Button';
import { PathText, Swatch } from '../controls/labels';
import { useInTurn } from '../hooks/turns';
import { useSize } from '../hooks/use-size';
import { useColors } from '../plot/colors';
import { tileColumns, tileHeight } from './grid-rows';
import type { PanelProps, TileSize } from './panel-kind';

// A panel that shows its runs side by side gives each a "tile". Runs that do not fit go on further pages.

/** The page of runs that fits a panel. */
export interface TilePage {
  box: RefObject<HTMLDivElement | null>;
  /** Empty until the box has been measured. */
  runs: string[];
  columns: number;
  first: number;
  perPage: number;
  total: number;
  turn(pages: number): void;
}

/** Where there is more than one page, flagged and spotlit runs come first. */
export function useTilePage({ runs, place }: Pick<PanelProps, 'runs' | 'place'>, size: TileSize): TilePage {
  const box = useRef<HTMLDivElement>(null);
  const room = useSize(box);
  const leading = useStore(selectDrawnOver);
  const [page, setPage] = useState(0);
  const most = place === 'matrix' ? runs.length : tileColumns(room?.width ?? 0, runs.length, size);
  const rows = Math.max(1, Math.round((room?.height ?? 0) / tileHeight((room?.width ?? 0) / most, size)));
  const perPage = Math.max(1, most * rows);
  const pages = Math.ceil(runs.length / perPage) || 1;
  const first = (((page % pages) + pages) % pages) * perPage;
  const isMeasured = room !== undefined;
  const shown = useMemo(() => {
    const ordered = pages > 1 ? [...new Set([...leading.filter((run) => runs.includes(run)), ...runs])] : runs;
    return isMeasured ? ordered.slice(first, first + perPage) : [];
  }, [runs, leading, pages, first, perPage, isMeasured]);
  // Rows are filled evenly: eight tiles make two rows of four, not one of five and one of three.
  const evenRows =
    place === 'full'
      ? Math.max(Math.ceil(runs.length / most), Math.floor(Math.sqrt(runs.length)))
      : Math.ceil(runs.length / most);
  const columns = pages > 1 ? most : Math.ceil(runs.length / evenRows) || 1;
  return { box, runs: shown, columns, first, perPage, total: runs.length, turn: (by) => setPage(page + by) };
}

export function Pager({ page }: { page: Pick<TilePage, 'first' | 'perPage' | 'total' | 'turn'> }): ReactNode {
  const { first, perPage, total, turn } = page;
  if (total <= perPage) return null;
  return (
    <div className="pager small muted">
      <IconButton icon={ChevronLeft} label="Previous runs" onClick={() => turn(-1)} />
      <output>
        {formatCount(first + 1)}
        {perPage > 1 && `–${formatCount(Math.min(total, first + perPage))}`} of {formatCount(total)}
      </output>
      <IconButton icon={ChevronRight} label="Next runs" onClick={() => turn(1)} />
    </div>
  );
}

interface TilesProps {
  page: TilePage;
  /** A few words beside a run's name, such as the step that it shows. */
  noteOf?(run: string): string | undefined;
  /** For content whose colours stand for something other than the run. */
  hidesColors?: boolean;
  children(run: string): ReactNode;
}

/** A figure per run. */
export function Tiles({
  page: { box, runs, columns, perPage, total },
  noteOf,
  hidesColors,
  children,
}: TilesProps): ReactElement {
  const rows = Math.ceil(Math.min(total, perPage) / columns) || 1;
  return (
    <div
      ref={box}
      className="tiles"
      style={{ gridTemplate: `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))` }}
    >
      {runs.map((run) => (
        <Tile key={run} run={run} note={noteOf?.(run)} isAlone={total === 1} hidesColor={hidesColors}>
          {children(run)}
        </Tile>
      ))}
    </div>
  );
}

interface TileProps {
  run: string;
  note?: string;
  isAlone: boolean;
  hidesColor?: boolean;
  children: ReactNode;
}

function Tile({ run, note, isAlone, hidesColor, children }: TileProps): ReactElement {
  const label = useStore((state) => selectLabelOf(state)(run));
  const finding = useStore((state) => selectFlaggedRuns(state).get(run));
  const isLit = useHover(({ highlight }) => !isAlone && highlight?.run === run);
  const color = useColors().ofRun(run);
  const hasTurn = useInTurn(true);
  return (
    <figure className="tile" aria-label={label}>
      <div className={isLit ? 'tile-head row lit' : 'tile-head row'} {...highlighting({ run })}>
        {!hidesColor && <Swatch color={color} />}
        <PathText text={label} />
        {finding && <TriangleAlert className="warning" role="img" aria-label={finding} />}
        {note && <span className="tile-note">{note}</span>}
      </div>
      {hasTurn && children}
    </figure>
  );
}

export const NOT_LOGGED: ReactElement = <p className="message small">Not logged by this run.</p>;

/** For a tile whose data could not be read. */
export function TryAgain({ problems, onTry }: { problems: string[]; onTry(): void }): ReactElement {
  return (
    <div className="message small">
      <p>{problems.join(' ')}</p>
      <Button onClick={onTry}>Try again</Button>
    </div>
  );
}
