import { X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { type ScalarChoice, scalarId } from '../../../analysis/experiments/run-columns';
import { IconButton } from '../../controls/Button';
import { type Options, Select } from '../../controls/fields';
import { PathText } from '../../controls/labels';
import { TagPicker } from '../../controls/TagPicker';
import { VirtualList } from '../../controls/VirtualList';
import { setForColumn, setRunsTab } from './runs-view';
import type { RunsTable } from './use-runs-table';

const STATISTICS: Options<ScalarChoice['statistic']> = [
  ['last', 'Last'],
  ['min', 'Least'],
  ['max', 'Greatest'],
];
const SEARCHED_FROM = 10;

function setScalars(scalars: ScalarChoice[]): void {
  setRunsTab({ scalars: [...new Map(scalars.map((choice) => [scalarId(choice), choice])).values()] });
}

export function ColumnChooser({ table: { allColumns, columns, scalars } }: { table: RunsTable }): ReactElement {
  const [search, setSearch] = useState('');
  const others = allColumns.filter(({ source }) => source !== 'scalar');
  const add = (tag: string): void => {
    const unused = STATISTICS.find(([each]) => !scalars.some((own) => own.tag === tag && own.statistic === each));
    if (unused) setScalars([...scalars, { tag, statistic: unused[0] }]);
  };
  return (
    <>
      <h3>Scalars</h3>
      {scalars.map(({ tag, statistic }, at) => (
        <div key={at} className="row">
          <PathText text={tag} className="grow" />
          <Select
            label={`Value of ${tag}`}
            hidesLabel
            value={statistic}
            options={STATISTICS}
            onChange={(statistic) => setScalars(scalars.with(at, { tag, statistic }))}
          />
          <IconButton
            icon={X}
            label={`Remove the column ${tag}`}
            onClick={() => setScalars(scalars.toSpliced(at, 1))}
          />
        </div>
      ))}
      <TagPicker label="Add a scalar" onPick={add} />
      <hr />
      <h3>Hyperparameters and times</h3>
      {others.length > SEARCHED_FROM && (
        <input
          type="text"
          aria-label="Find a column"
          placeholder="Find a column"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <div className="column-list">
        <VirtualList
          label="Columns"
          rows={others.filter(({ title }) => title.toLowerCase().includes(search.toLowerCase()))}
          keyOf={({ id }) => id}
        >
          {(column) => (
            <label className="check">
              <input
                type="checkbox"
                checked={columns.includes(column)}
                onChange={({ target }) => setForColumn('shown', column.id, target.checked)}
              />
              <PathText text={column.title} />
            </label>
          )}
        </VirtualList>
      </div>
    </>
  );
}
