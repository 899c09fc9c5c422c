import { useMemo } from 'react';
import { defaultScalars } from '../../../analysis/experiments/default-scalars';
import { bestOf, brushed, rowFilterProblem, rowTest } from '../../../analysis/experiments/row-filter';
import {
  differsAmong,
  hparamColumns,
  type RunsColumn,
  type ScalarChoice,
  scalarId,
  tableColumns,
} from '../../../analysis/experiments/run-columns';
import { type RunRow, runRows } from '../../../analysis/experiments/run-rows';
import { ask } from '../../../store/connection';
import { selectLabelOf, selectListedRuns } from '../../../store/selectors/runs';
import { selectScalarTags } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';
import { useQuery } from '../../hooks/use-query';

export interface RunsTable {
  /** False until the engine's figures have come. */
  isReady: boolean;
  allRows: RunRow[];
  /** Those that pass the filter. */
  filteredRows: RunRow[];
  filterProblem: string | undefined;
  /** Those of them that are within every brush, and among the best. */
  rows: RunRow[];
  allColumns: RunsColumn[];
  /** Those that the user has not hidden. They are exported. */
  keptColumns: RunsColumn[];
  /** Those of them that are on screen. */
  columns: RunsColumn[];
  scalars: ScalarChoice[];
}

/** Further hyperparameters appear once they are ticked. */
const MAX_HPARAMS_UNASKED = 30;

/** Each stage is memoised on its own inputs, so that a brush or a keystroke costs one pass over the rows. */
export function useRunsTable(): RunsTable {
  const [listed, scalarTags, labelOf] = [
    useStore(selectListedRuns),
    useStore(selectScalarTags),
    useStore(selectLabelOf),
  ];
  const { scalars: chosen, filter = '', brushes, best, shown, onlyDiffering } = useStore(({ view }) => view.runsTab);
  const allRows = useMemo(() => runRows(listed), [listed]);
  const runs = useMemo(() => listed.map(({ id }) => id), [listed]);
  const wanted = useMemo(() => chosen ?? defaultScalars(listed, [...scalarTags.keys()]), [chosen, listed, scalarTags]);
  const { args, reply, error } = useQuery({ runs, columns: wanted }, (args, signal) =>
    ask('runSummaries', args, signal),
  );
  if (error) throw new Error(error);

  const hparams = useMemo(() => hparamColumns(allRows), [allRows]);
  const isChosen = chosen !== undefined;
  const allColumns = useMemo(
    () => tableColumns(allRows, hparams, args?.columns ?? [], reply ?? [], isChosen),
    [allRows, hparams, args, reply, isChosen],
  );

  const filteredRows = useMemo(
    () => (filter ? allRows.filter(rowTest(filter, allColumns, labelOf)) : allRows),
    [allRows, filter, allColumns, labelOf],
  );
  const filterProblem = useMemo(() => {
    const isText = (term: string): boolean => allRows.some(rowTest(term, allColumns, labelOf));
    return filter && reply ? rowFilterProblem(filter, allColumns, isText, [...scalarTags.keys()]) : undefined;
  }, [allRows, filter, allColumns, labelOf, scalarTags, reply]);
  const rows = useMemo(
    () => bestOf(brushed(filteredRows, allColumns, brushes), allColumns, best),
    [filteredRows, allColumns, brushes, best],
  );
  const keptColumns = useMemo(() => {
    const isTelling = (column: RunsColumn): boolean =>
      !onlyDiffering || filteredRows.length < 2 || differsAmong(column, filteredRows);
    return allColumns.filter((column) => shown?.[column.id] !== false && isTelling(column));
  }, [allColumns, shown, onlyDiffering, filteredRows]);
  const columns = useMemo(() => {
    const unasked = keptColumns.filter(({ id, source }) => source === 'hparam' && !shown?.[id]);
    const past = new Set(unasked.slice(MAX_HPARAMS_UNASKED));
    return keptColumns.filter((column) => !past.has(column));
  }, [keptColumns, shown]);
  const scalars = chosen ?? wanted.filter((choice) => allColumns.some(({ id }) => id === scalarId(choice)));
  return {
    isReady: reply !== undefined,
    allRows,
    filteredRows,
    filterProblem,
    rows,
    allColumns,
    keptColumns,
    columns,
    scalars,
  };
}
