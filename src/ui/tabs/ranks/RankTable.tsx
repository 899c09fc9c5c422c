import { ArrowDown, ArrowUp, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { deviationAmong } from '../../../analysis/experiments/deviation';
import type { NonFinite, RunSummary, TagStatistic } from '../../../analysis/experiments/run-columns';
import { formatAmong, formatClock, formatCount, formatNumber, plural } from '../../../analysis/format-number';
import { differingParts } from '../../../model/differing-parts';
import { groupBy } from '../../../model/multimap';
import { ask } from '../../../store/connection';
import { highlighting } from '../../../store/hover';
import { selectFlaggedRuns, selectGroups, selectLabelOf, selectVisibleRuns } from '../../../store/selectors/runs';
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
/** Digits are added until values differ, but among hundreds of ranks some two always agree to many digits. */
const MOST_DIGITS = 6;
const WHOLE_HOST_LENGTH = 12;
/** From this deviation on, a cell has an arrow as well as a colour. */
const MARKED_FROM = 0.6;
const MARK_WIDTH = 36;

const describeNonFinite = ({ count, firstStep }: NonFinite): string =>
  `NaN or infinity at ${plural(count, 'point')}, from step ${formatCount(firstStep)}`;

/** Every statistic but the last value passes over NaNs, so a figure alone would look healthy. */
function NonFiniteMark({ words }: { words: string }): ReactElement {
  return (
    <span className="non-finite-mark" role="img" aria-label={words} title={words}>
      NaN
    </span>
  );
}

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
  const groups = useStore(selectGroups);
  const isGroupedByPattern = useStore(({ view }) => view.grouping.by === 'pattern');
  const sort = useStore(({ view }) => view.ranksTab.sort);
  const steps = useStore(({ view }) => (view.zoom?.axis === 'step' ? view.zoom.range : undefined));
  const [theme, colors, isNarrow] = [useTheme(), useColors(), useIsNarrow()];
  const {
    args,
    reply: rows = NO_ROWS,
    error,
  } = useQuery({ runs: [...visible], columns: wanted, steps }, (args, signal) => ask('runSummaries', args, signal));
  const shown = args?.columns ?? NO_COLUMNS;

  const columns = useMemo((): Column<RunSummary>[] => {
    const hostOf = new Map(entries.map(({ id, host }) => [id, host]));
    // A rank is compared with the others of its job, or of its group if the user groups by a pattern.
    const groupOf = new Map(groups.flatMap(({ id, runs }) => runs.map((run) => [run, id])));
    for (const { id, group } of isGroupedByPattern ? [] : entries) if (group) groupOf.set(id, group.id);
    const peers = [...groupBy(rows, ({ run }) => groupOf.get(run)).values()];
    const figure = (
      id: string,
      title: string,
      value: (row: RunSummary) => number | null,
      format: (value: number) => string,
      nonFiniteOf?: (row: RunSummary) => NonFinite | undefined,
    ): Column<RunSummary> => {
      const deviations = new Map(
        peers.flatMap((own) => {
          const among = deviationAmong(own.map(value));
          return own.map((row) => [row, among(value(row))]);
        }),
      );
      const deviationOf = (row: RunSummary): number => deviations.get(row) ?? 0;
      const failing = nonFiniteOf ? rows.filter(nonFiniteOf).length : 0;
      return {
        id,
        title,
        value,
        mark: failing > 0 && <NonFiniteMark words={`NaN or infinity in ${plural(failing, noun.toLowerCase())}`} />,
        isNumeric: true,
        width: Math.min(190, Math.max(104, 40 + 6.5 * title.length)) + (failing > 0 ? MARK_WIDTH : 0),
        style: (row) => ({
          background: `rgb(${DIVERGING[theme](0.5 + Math.sign(deviationOf(row)) / 2).join(' ')} / ${0.32 * deviationOf(row) ** 2})`,
        }),
        render(row) {
          const [own, deviation] = [value(row), deviationOf(row)];
          const Arrow = deviation > 0 ? ArrowUp : ArrowDown;
          const failed = nonFiniteOf?.(row);
          return (
            <span className="row end">
              {failed && <NonFiniteMark words={describeNonFinite(failed)} />}
              {Math.abs(deviation) >= MARKED_FROM && <Arrow role="img" aria-label={deviation > 0 ? 'high' : 'low'} />}
              {own !== null && format(own)}
            </span>
          );
        },
      };
    };
    const orBlank = (format: (value: number) => string) => (value: number) =>
      Number.isNaN(value) ? '' : format(value);
    const shortHosts = differingParts([...hostOf.values()]);
    const renderHost = ({ run }: RunSummary): ReactElement => {
      const host = hostOf.get(run) ?? '';
      return (
        <div className="row">
          <PathText text={host} short={host.length > WHOLE_HOST_LENGTH ? shortHosts.get(host) : host} />
        </div>
      );
    };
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
      { id: 'host', title: 'Host', width: 120, isMinor: true, value: ({ run }) => hostOf.get(run), render: renderHost },
      figure('step', 'Last step', ({ lastStep }) => lastStep, orBlank(formatCount)),
      {
        id: 'write',
        title: 'Last write',
        width: 172,
        isMinor: true,
        isNumeric: true,
        value: ({ lastWallTime }) => lastWallTime,
        render: ({ lastWallTime }) => formatClock(lastWallTime),
      },
      {
        ...figure('pace', 'Steps per second', ({ stepsPerSecond }) => stepsPerSecond, orBlank(formatNumber)),
        isMinor: true,
      },
      ...shown.map(({ tag }, index) =>
        figure(
          `tag:${tag}`,
          tag,
          ({ values }) => values[index],
          formatAmong(
            rows.map(({ values }) => values[index] ?? NaN),
            undefined,
            MOST_DIGITS,
          ),
          ({ nonFinite }) => nonFinite?.find(({ column }) => column === index),
        ),
      ),
    ];
  }, [entries, groups, isGroupedByPattern, rows, shown, noun, chosen, flagged, labelOf, colors, theme, isNarrow]);
  const flaggedFirst = useMemo(
    () =>
      rows.length > (isNarrow ? ROWS_IN_VIEW.narrow : ROWS_IN_VIEW.wide)
        ? rows.toSorted((a, b) => Number(flagged.has(b.run)) - Number(flagged.has(a.run)))
        : rows,
    [rows, flagged, isNarrow],
  );
  if (error) return <p className="message warning">This table could not be made: {error}</p>;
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
