import { ArrowDown, ArrowUp, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { deviationAmong } from '../../../analysis/experiments/deviation';
import type { RunSummary, TagStatistic } from '../../../analysis/experiments/run-columns';
import { formatClock, formatCount, formatNumber } from '../../../analysis/format-number';
import { ask } from '../../../store/connection';
import { highlighting } from '../../../store/hover';
import { selectFlaggedRuns, selectLabelOf, selectVisibleRuns } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import type { View } from '../../../store/view/view';
import { toggled } from '../../../store/view/view-actions';
import { type Column, DataTable } from '../../controls/DataTable';
import { PathText, Swatch } from '../../controls/labels';
import { useQuery } from '../../hooks/use-query';
import { useIsNarrow } from '../../hooks/use-size';
import { DIVERGING, useColors } from '../../plot/colors';

const MAX_MATRIX_RUNS = 16;
/** In a longer table the flagged come first. */
const ROWS_IN_VIEW = { wide: 8, narrow: 4 };
const NO_ROWS: RunSummary[] = [];
const NO_COLUMNS: TagStatistic[] = [];
/** From here on, an arrow says what the colour does. */
const MARKED_FROM = 0.6;

export function setRanksTab(change: View['ranksTab']): void {
  updateView(({ ranksTab }) => ({ ranksTab: { ...ranksTab, ...change } }));
}

/** A row per visible run. Ticking one gives it a column in the matrix. */
export function RankTable({
  noun,
  chosen,
  wanted,
}: {
  noun: string;
  chosen: string[];
  wanted: TagStatistic[];
}): ReactElement {
  const [visible, flagged, labelOf] = [
    useStore(selectVisibleRuns),
    useStore(selectFlaggedRuns),
    useStore(selectLabelOf),
  ];
  const entries = useStore(({ catalog }) => catalog.runs);
  const sort = useStore(({ view }) => view.ranksTab.sort);
  const steps = useStore(({ view }) => (view.zoom?.axis === 'step' ? view.zoom.range : undefined));
  const [theme, colors, isNarrow] = [useTheme(), useColors(), useIsNarrow()];
  const { args, reply: rows = NO_ROWS } = useQuery({ runs: [...visible], columns: wanted, steps }, (args, signal) =>
    ask('runSummaries', args, signal),
  );
  const shown = args?.columns ?? NO_COLUMNS;

  const columns = useMemo((): Column<RunSummary>[] => {
    const hostOf = new Map(entries.map(({ id, host }) => [id, host]));
    const figure = (
      id: string,
      title: string,
      value: (row: RunSummary) => number | null,
      format: (value: number) => string,
    ): Column<RunSummary> => {
      const deviationOf = deviationAmong(rows.map(value));
      return {
        id,
        title,
        value,
        isNumeric: true,
        width: Math.min(190, Math.max(104, 40 + 6.5 * title.length)),
        style: (row) => ({
          background: `rgb(${DIVERGING[theme](0.5 + Math.sign(deviationOf(value(row))) / 2).join(' ')} / ${0.32 * deviationOf(value(row)) ** 2})`,
        }),
        render(row) {
          const [own, deviation] = [value(row), deviationOf(value(row))];
          const Arrow = deviation > 0 ? ArrowUp : ArrowDown;
          return (
            <span className="row end">
              {Math.abs(deviation) >= MARKED_FROM && <Arrow role="img" aria-label={deviation > 0 ? 'high' : 'low'} />}
              {own !== null && format(own)}
            </span>
          );
        },
      };
    };
    const orBlank = (format: (value: number) => string) => (value: number) =>
      Number.isNaN(value) ? '' : format(value);
    const renderName = ({ run }: RunSummary): ReactElement => (
      <label className="check">
        <input
          type="checkbox"
          aria-label={`Column for ${labelOf(run)}`}
          checked={chosen.includes(run)}
          disabled={!chosen.includes(run) && chosen.length >= MAX_MATRIX_RUNS}
          onChange={() => setRanksTab({ runs: toggled(chosen, run) })}
        />
        <Swatch color={colors.ofRun(run)} />
        <PathText text={labelOf(run)} />
        {flagged.has(run) && (
          <TriangleAlert className="warning" role="img" aria-label={`Flagged. ${flagged.get(run)}`} />
        )}
      </label>
    );
    return [
      { id: 'run', title: noun, width: isNarrow ? 140 : 170, value: ({ run }) => labelOf(run), render: renderName },
      { id: 'host', title: 'Host', width: 120, isMinor: true, value: ({ run }) => hostOf.get(run) },
      figure('step', 'Last step', ({ lastStep }) => lastStep, orBlank(formatCount)),
      {
        id: 'write',
        title: 'Last write',
        width: 164,
        isMinor: true,
        isNumeric: true,
        value: ({ lastWallTime }) => lastWallTime,
        render: ({ lastWallTime }) => formatClock(lastWallTime),
      },
      {
        ...figure('pace', 'Steps per second', ({ stepsPerSecond }) => stepsPerSecond, orBlank(formatNumber)),
        isMinor: true,
      },
      ...shown.map(({ tag }, index) => figure(`tag:${tag}`, tag, ({ values }) => values[index], formatNumber)),
    ];
  }, [entries, rows, shown, noun, chosen, flagged, labelOf, colors, theme, isNarrow]);
  const flaggedFirst = useMemo(
    () =>
      rows.length > (isNarrow ? ROWS_IN_VIEW.narrow : ROWS_IN_VIEW.wide)
        ? rows.toSorted((a, b) => Number(flagged.has(b.run)) - Number(flagged.has(a.run)))
        : rows,
    [rows, flagged, isNarrow],
  );
  return (
    <DataTable
      className="rank-table"
      label={`${noun}s`}
      rows={flaggedFirst}
      columns={columns}
      sort={sort}
      onSort={(sort) => setRanksTab({ sort })}
      rowProps={({ run }) => highlighting({ run })}
    />
  );
}
