import { type ReactElement, useMemo, useState } from 'react';
import { formatCount, formatExact, formatNumber } from '../../../analysis/format-number';
import type { Range } from '../../../analysis/series/scale';
import type { ChartData, Statistics, TraceId, XAxis } from '../../../protocol/charts';
import { askOfChart } from '../../../store/connection';
import { highlighting } from '../../../store/hover';
import type { Sort } from '../../../store/view/view';
import { type Column, DataTable } from '../../controls/DataTable';
import { PathText, Swatch } from '../../controls/labels';
import { useQuery } from '../../hooks/use-query';
import { type ChartLook, nameOfTrace } from './chart-look';
import { describeXAxis, formatX } from './x-axis';

type Row = TraceId & Statistics;
const NO_ROWS: Row[] = [];

/** A row per line, over the range in view. Either extreme may be the best value, so the position of both is given. */
export function StatisticsTable({
  data,
  range,
  axis,
  look,
}: {
  data: ChartData;
  range: Range;
  axis: XAxis;
  look: ChartLook;
}): ReactElement {
  const { reply: rows = NO_ROWS, error } = useQuery({ data, range }, (args, signal) =>
    askOfChart('lineStatistics', args, signal),
  );
  const [sort, setSort] = useState<Sort>();
  const columns = useMemo((): Column<Row>[] => {
    const figure = (id: keyof Statistics, title: string, format: (value: number) => string): Column<Row> => ({
      id,
      title,
      width: axis === 'clock' ? 160 : 124,
      isNumeric: true,
      value: (row) => row[id],
      render: (row) => (row.count === 0 || (id !== 'last' && Number.isNaN(row[id])) ? '' : format(row[id])),
    });
    const formatValue = (value: number): string =>
      Math.fround(value) === value ? formatExact(value) : formatNumber(value, 7);
    const place = axis === 'step' ? 'Step' : describeXAxis(axis).title;
    const render = (row: Row): ReactElement => (
      <div className="row">
        <Swatch color={look.colorOf(row)} />
        <PathText text={nameOfTrace(look, row)} />
      </div>
    );
    return [
      { id: 'line', title: 'Line', width: 220, wraps: true, value: (row) => nameOfTrace(look, row), render },
      figure('last', 'Last', formatValue),
      figure('min', 'Min', formatValue),
      figure('xOfMin', `${place} of min`, (x) => formatX(axis, x)),
      figure('max', 'Max', formatValue),
      figure('xOfMax', `${place} of max`, (x) => formatX(axis, x)),
      figure('mean', 'Mean', (mean) => formatNumber(mean, 7)),
      figure('count', 'Points', formatCount),
    ];
  }, [axis, look]);
  if (error) return <p className="message warning">This table could not be made: {error}</p>;
  return (
    <DataTable
      className="statistics"
      label="Lines in the visible range"
      rows={rows}
      columns={columns}
      sort={sort}
      onSort={setSort}
      rowProps={({ run, group, series }) => highlighting({ run, group, series: look.names[series] })}
    />
  );
}
