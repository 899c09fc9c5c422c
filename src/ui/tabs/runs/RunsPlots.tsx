import { type ReactElement, type ReactNode, useMemo } from 'react';
import { differsAmong, type RunsColumn } from '../../../analysis/experiments/run-columns';
import { isOrdered, type RunRow } from '../../../analysis/experiments/run-rows';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { Select } from '../../controls/fields';
import { hexOf, INKS, SEQUENTIAL, useColors } from '../../plot/colors';
import { LogSwitch } from './BrushedAxis';
import { type ColumnAxis, columnAxis } from './column-axis';
import { ParallelPlot } from './ParallelPlot';
import type { Marks } from './run-scenes';
import { setRunsTab } from './runs-view';
import { ScatterPlot } from './ScatterPlot';
import { useInTurn } from '../../hooks/turns';
import type { RunsTable } from './use-runs-table';

const MAX_HPARAM_AXES = 12;
const MAX_TEXT_VALUES = 30;
/** With more runs than this the palette repeats, so they are coloured by the y axis's value instead. */
const MAX_IN_OWN_COLORS = 10;
/** Past this many, faint lines would be a grey wall. */
const MAX_FAINT = 1000;
const GRADIENT = `linear-gradient(to top, ${[0, 0.2, 0.4, 0.6, 0.8, 1].map((at) => hexOf(SEQUENTIAL(at))).join()})`;

/** Whether a column has so many different texts that it names runs, as an output folder does, and is no setting. */
const namesRuns = ({ cells }: RunsColumn): boolean =>
  new Set(cells.filter((cell) => typeof cell === 'string')).size > MAX_TEXT_VALUES;

/** The hyperparameters that vary, then the scalars; with too few of those, the runs' own figures too. */
function plottedColumns(columns: readonly RunsColumn[], rows: readonly RunRow[]): RunsColumn[] {
  const from = (source: RunsColumn['source']): RunsColumn[] => columns.filter((column) => column.source === source);
  const varying = from('hparam').filter((column) => differsAmong(column, rows) && !namesRuns(column));
  const telling = [...varying.slice(0, MAX_HPARAM_AXES), ...from('scalar')];
  return telling.length > 1 ? telling : [...from('run'), ...telling];
}

/** Makes axes, and caches each until its column or its scale changes. */
function axisMaker(rows: readonly RunRow[]): (column: RunsColumn, isLog: boolean | undefined) => ColumnAxis {
  const made = new WeakMap<RunsColumn, { isLog: boolean | undefined; axis: ColumnAxis }>();
  return (column, isLog) => {
    const known = made.get(column);
    const axis = known && known.isLog === isLog ? known.axis : columnAxis(column, rows, isLog);
    made.set(column, { isLog, axis });
    return axis;
  };
}

interface PlotsProps extends Pick<RunsTable, 'allRows' | 'filteredRows' | 'rows' | 'allColumns'> {
  plotted: RunsColumn[];
  axisOf: ReturnType<typeof axisMaker>;
}

function axisChores({ plotted, axisOf }: PlotsProps): (() => void)[] {
  return plotted.map((column) => () => axisOf(column, useStore.getState().view.runsTab.isLog?.[column.id]));
}

export function RunsPlots({ table }: { table: RunsTable }): ReactElement {
  const { allRows, filteredRows, rows, allColumns, columns } = table;
  // The axes span all rows, so that they hold still while the rows are narrowed.
  const axisOf = useMemo(() => axisMaker(allRows), [allRows]);
  const plotted = useMemo(() => plottedColumns(columns, allRows), [columns, allRows]);
  const props = useMemo(
    () => ({ allRows, filteredRows, rows, allColumns, plotted, axisOf }),
    [allRows, filteredRows, rows, allColumns, plotted, axisOf],
  );
  const ready = useInTurn(props, axisChores);
  return <div className="runs-plots">{ready && <Plots {...ready} />}</div>;
}

function Plots({ allRows, filteredRows, rows, allColumns, plotted, axisOf }: PlotsProps): ReactElement {
  const { isLog, x: xId, y: yId } = useStore(({ view }) => view.runsTab);
  const hasChosenColors = useStore(({ view }) => view.colorBy !== '' || view.grouping.by === 'hparam');
  const [theme, colors] = [useTheme(), useColors()];
  const axes = useMemo(() => plotted.map((column) => axisOf(column, isLog?.[column.id])), [plotted, axisOf, isLog]);
  const axisWith = (id: string | undefined, usual: RunsColumn): ColumnAxis => {
    const column = allColumns.find((each) => each.id === id) ?? usual;
    return axisOf(column, isLog?.[column.id]);
  };
  const y = axisWith(yId, plotted.find(({ source }) => source === 'scalar') ?? plotted.at(-1) ?? allColumns[0]);
  const x = axisWith(xId, plotted.find((column) => column !== y.column) ?? allColumns[0]);

  const rampAxis = !hasChosenColors && allRows.length > MAX_IN_OWN_COLORS ? y : undefined;
  const ramp = useMemo(() => rampAxis && { axis: rampAxis, gradient: GRADIENT }, [rampAxis]);
  const marks = useMemo((): Marks => {
    const kept = new Set(rows);
    const shades = Array.from({ length: 101 }, (_, percent) => hexOf(SEQUENTIAL(percent / 100)));
    const colorOf = ({ index, id, isJob }: RunRow): string => {
      if (!rampAxis) return isJob ? colors.ofGroup(id) : colors.ofRun(id);
      return isOrdered(rampAxis.column.cells[index])
        ? shades[Math.round(100 * rampAxis.rowPlaces[index])]
        : INKS[theme].muted;
    };
    const faintRows = filteredRows.length > MAX_FAINT ? [] : filteredRows.filter((row) => !kept.has(row));
    return { rows, faintRows, colorOf, faintColor: INKS[theme].line };
  }, [rows, filteredRows, rampAxis, colors, theme]);

  const parallel = useInTurn(useMemo(() => ({ axes, marks, ramp }), [axes, marks, ramp]));
  const scatter = useInTurn(useMemo(() => ({ x, y, marks }), [x, y, marks]));
  const options = useMemo(() => allColumns.map(({ id, title }) => [id, title] as const), [allColumns]);
  const choice = (name: 'x' | 'y', axis: ColumnAxis): ReactNode => (
    <>
      <Select
        label={`${name} axis`}
        hidesLabel
        value={axis.column.id}
        options={options}
        onChange={(id) => setRunsTab({ [name]: id })}
      />
      <LogSwitch axis={axis} />
    </>
  );
  return (
    <>
      <figure className="panel" aria-label="Parallel coordinates">
        <div className="panel-head row">
          <h2 className="clip">Parallel coordinates</h2>
          <span className="small muted clip grow">Drag along an axis to keep a range.</span>
        </div>
        {parallel && <ParallelPlot {...parallel} />}
      </figure>
      <figure className="panel" aria-label="Scatter plot">
        <div className="panel-head row small scatter-head">
          {choice('y', y)}
          <span className="muted">against</span>
          {choice('x', x)}
        </div>
        {scatter && <ScatterPlot {...scatter} />}
      </figure>
    </>
  );
}
