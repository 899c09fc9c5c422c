import type { Hparam } from '../../model/hparams';
import { compareNatural } from '../../model/natural-order';
import { namingSettingsOf } from '../../model/setting-roles';
import { formatAmong, formatClock, formatCount, formatDuration, formatExact, type Unit } from '../format-number';
import type { Cell, RunRow, Value } from './run-rows';

export interface TagStatistic {
  tag: string;
  /** `lastStep` is the step of the last value. */
  statistic: 'last' | 'min' | 'max' | 'mean' | 'median' | 'lastStep';
  /** Also count its NaNs and infinities, for which every point must be read. */
  countsNonFinite?: boolean;
}

export interface RunSummary {
  run: string;
  /** Seconds since the Unix epoch. These four are NaN where the run has no such figure. */
  firstWallTime: number;
  lastWallTime: number;
  lastStep: number;
  stepsPerSecond: number;
  /** One per column; null where the run lacks the tag, or has no point of it in the range. */
  values: (number | null)[];
  /** Of the columns that asked, those whose tag has NaNs or infinities in the range. */
  nonFinite?: NonFinite[];
}

export interface NonFinite {
  column: number;
  count: number;
  firstStep: number;
}

export interface ScalarChoice {
  tag: string;
  statistic: 'last' | 'min' | 'max';
}

export interface RunsColumn {
  id: string;
  /** The hyperparameter's name, or the tag. */
  name: string;
  title: string;
  source: 'hparam' | 'scalar' | 'run';
  unit: Unit;
  /** Set on a setting that only names a run, and so is no difference between runs. */
  onlyNames?: boolean;
  /** By the row's index. */
  cells: Cell[];
  /** Where a cell is not the only value that was logged, the others in a sentence. */
  notes?: Map<number, string>;
}

const STATISTIC_NAMES = { last: 'last', min: 'least', max: 'greatest' } as const;
/** Lightning declares this metric, and logs -1 for it, unless told otherwise. */
export const PLACEHOLDER = { tag: 'hp_metric', value: -1 };
const MAX_NOTED = 10;

export const scalarId = ({ tag, statistic }: ScalarChoice): string => `${statistic}:${tag}`;

const formats = new WeakMap<RunsColumn['cells'], (value: number) => string>();

export function formatCell({ source, unit, cells }: RunsColumn, cell: Cell): string {
  if (typeof cell !== 'number') return cell === '' ? '""' : String(cell ?? '');
  if (source === 'hparam' || unit === 'number') {
    const format = formats.get(cells) ?? formatAmong(cells.filter((each) => typeof each === 'number'));
    formats.set(cells, format);
    return format(cell);
  }
  if (unit === 'duration' && cell < 1) return `${Math.round(1000 * cell)} ms`;
  return { count: formatCount, duration: formatDuration, clock: formatClock }[unit](cell);
}

function listOf(values: readonly Value[]): string {
  const words = values.slice(0, MAX_NOTED).map((value) => (typeof value === 'number' ? formatExact(value) : value));
  return `${words.join(', ')}${values.length > MAX_NOTED ? ' and more' : ''}`;
}

/** The union of all runs' keys. A job takes each value from the lowest rank that has it. */
export function hparamColumns(rows: readonly RunRow[]): RunsColumn[] {
  const columns = new Map<string, Required<RunsColumn>>();
  const naming = namingSettingsOf(rows.flatMap(({ runs }) => runs));
  const put = (
    index: number,
    { name, value, earlier }: Omit<Hparam, 'value'> & { value?: Value },
    others?: Map<string, Set<Value>>,
  ): void => {
    let column = columns.get(name);
    if (!column) {
      const cells = new Array<Cell>(rows.length).fill(undefined);
      column = {
        id: `hparam:${name}`,
        name,
        title: name,
        source: 'hparam',
        unit: 'number',
        onlyNames: naming.has(name),
        cells,
        notes: new Map(),
      };
      columns.set(name, column);
    }
    if (column.cells[index] === undefined) {
      column.cells[index] = value;
      if (earlier) column.notes.set(index, `Changed. Earlier: ${listOf(earlier) || 'not set'}`);
    } else if (value !== undefined && !Object.is(column.cells[index], value))
      others?.set(name, (others.get(name) ?? new Set()).add(value));
  };
  for (const { index, runs, isJob } of rows) {
    const others = isJob ? new Map<string, Set<Value>>() : undefined;
    for (const { hparams } of runs) for (const hparam of hparams) put(index, hparam, others);
    for (const dropped of runs[0].droppedHparams ?? []) put(index, dropped);
    others?.forEach((values, name) => columns.get(name)?.notes.set(index, `Other ranks: ${listOf([...values])}`));
  }
  return [...columns.values()].sort((a, b) => compareNatural(a.name, b.name));
}

type Combine = (values: number[]) => number;

/** NaN only if all are. */
const least: Combine = (values) => values.reduce((a, b) => (b < a || Number.isNaN(a) ? b : a));
const greatest: Combine = (values) => values.reduce((a, b) => (b > a || Number.isNaN(a) ? b : a));
const mean: Combine = (values) => values.reduce((sum, value) => sum + value) / values.length;
const OVER_RANKS = { last: mean, min: least, max: greatest };

/** The scalars' columns, then start, duration and last step. */
export function figureColumns(
  rows: readonly RunRow[],
  scalars: readonly ScalarChoice[],
  summaries: readonly RunSummary[],
): RunsColumn[] {
  const byRun = new Map(summaries.map((summary) => [summary.run, summary]));
  const ofRows = rows.map(({ runs }) => runs.map(({ id }) => byRun.get(id)).filter((own) => own !== undefined));
  const cellsOf = (valueOf: (summary: RunSummary) => number | null, combine: Combine): (number | undefined)[] =>
    ofRows.map((own) => {
      if (own.length === 1) return valueOf(own[0]) ?? undefined;
      const values = own.map(valueOf).filter((value) => value !== null);
      return values.length > 0 ? combine(values) : undefined;
    });
  const known = (value: number): number | null => (Number.isNaN(value) ? null : value);
  const starts = cellsOf(({ firstWallTime }) => known(firstWallTime), least);
  const ends = cellsOf(({ lastWallTime }) => known(lastWallTime), greatest);
  const durations = ends.map((end, index) => known((end ?? NaN) - (starts[index] ?? NaN)) ?? undefined);
  const figure = (name: string, title: string, unit: Unit, cells: Cell[]): RunsColumn => ({
    id: `run:${name}`,
    source: 'run',
    name,
    title,
    unit,
    cells,
  });
  return [
    ...scalars.map((choice, at): RunsColumn => {
      const { tag, statistic } = choice;
      const valueOf = ({ values }: RunSummary): number | null =>
        tag === PLACEHOLDER.tag && values[at] === PLACEHOLDER.value ? null : values[at];
      const [title, cells] = [`${tag} (${STATISTIC_NAMES[statistic]})`, cellsOf(valueOf, OVER_RANKS[statistic])];
      return { id: scalarId(choice), name: tag, title, source: 'scalar', unit: 'number', cells };
    }),
    figure('start', 'Start', 'clock', starts),
    figure('duration', 'Duration', 'duration', durations),
    figure(
      'step',
      'Last step',
      'count',
      cellsOf(({ lastStep }) => known(lastStep), greatest),
    ),
  ];
}

export const differsAmong = ({ cells, onlyNames }: RunsColumn, rows: readonly RunRow[]): boolean =>
  !onlyNames && rows.some(({ index }) => !Object.is(cells[index], cells[rows[0].index]));

/**
 * Results lead, then what tells the runs apart, and what they share comes last. A scalar that is empty must be chosen
 * to stay.
 */
export function tableColumns(
  rows: readonly RunRow[],
  hparams: readonly RunsColumn[],
  scalars: readonly ScalarChoice[],
  summaries: readonly RunSummary[],
  areChosen: boolean,
): RunsColumn[] {
  const figures = figureColumns(rows, scalars, summaries).filter(
    ({ source, cells }) => areChosen || source !== 'scalar' || cells.some((cell) => cell !== undefined),
  );
  const leading = new Set(hparams.filter((column) => differsAmong(column, rows)));
  const from = (source: RunsColumn['source']): RunsColumn[] => figures.filter((each) => each.source === source);
  return [...from('scalar'), ...leading, ...from('run'), ...hparams.filter((column) => !leading.has(column))];
}
