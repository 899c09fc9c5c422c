import { Copy } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo, useState } from 'react';
import type { ComparedVariant, Comparison } from '../../analysis/experiments/comparison';
import { latexTable, markdownTable } from '../../analysis/experiments/comparison-tables';
import {
  changeWords,
  comparisonCells,
  HEADINGS,
  headlineOf,
  isNumericColumn,
  remarksOn,
  verdictOn,
} from '../../analysis/experiments/comparison-words';
import { notify } from '../../store/store';
import type { Sort } from '../../store/view/view';
import { Button } from '../controls/Button';
import { type Cell, type Column, DataTable } from '../controls/DataTable';
import { copyText } from '../controls/download';
import { PathText, Swatch } from '../controls/labels';
import { Popover } from '../controls/overlays';
import { useColors } from '../plot/colors';
import './comparison.css';

interface Row {
  variant: ComparedVariant;
  cells: string[];
}

const MEASURED_ROWS = 40;
const MAX_WIDTH = 280;
const [NAME, INTERVAL, VERDICT, CHANGED] = (['Variant', '95% interval', 'Verdict', 'Changed'] as const).map((title) =>
  HEADINGS.indexOf(title),
);

const sortKeysOf = ({ variant: { name, n, mean, difference, interval, p, changed }, cells }: Row): Cell[] => [
  name,
  n,
  mean,
  difference,
  interval?.[0],
  p,
  cells[VERDICT],
  changed.length,
];

/** The answer in a sentence, the table, and what it leaves out. */
export function ComparisonTable({ comparison }: { comparison: Comparison }): ReactElement {
  const [sort, setSort] = useState<Sort>();
  const colors = useColors();
  const rows = useMemo(
    () => comparisonCells(comparison).map((cells, at) => ({ cells, variant: comparison.variants[at] })),
    [comparison],
  );
  const render = ({ variant, cells }: Row, column: number): ReactNode => {
    if (column === CHANGED) return <span title={changeWords(variant).join('\n')}>{cells[column]}</span>;
    if (column === VERDICT)
      return verdictOn(variant, comparison) ? (
        <strong>{cells[column]}</strong>
      ) : (
        <span className="muted">{cells[column]}</span>
      );
    if (column !== NAME) return cells[column];
    const [color, other] = new Set(variant.trials.flatMap(({ runs }) => runs.map(({ id }) => colors.ofRun(id))));
    return (
      <span className="row">
        {!other && <Swatch color={color} />}
        <PathText text={variant.name} title={variant.trials.map(({ name }) => name).join('\n')} />
      </span>
    );
  };
  const columns = HEADINGS.map((title, column): Column<Row> => {
    const letters = Math.max(
      title.length + 2,
      ...rows.slice(0, MEASURED_ROWS).map(({ cells }) => cells[column].length),
    );
    return {
      id: title,
      title,
      width: Math.round(Math.min(MAX_WIDTH, (column === NAME ? 50 : 30) + 7.2 * letters)),
      isNumeric: isNumericColumn(column),
      wraps: column === CHANGED,
      isMinor: column === INTERVAL,
      value: (row) => sortKeysOf(row)[column],
      render: (row) => render(row, column),
    };
  });
  const remarks = remarksOn(comparison).join(' ');
  return (
    <>
      <p className="comparison-headline" role="status">
        {headlineOf(comparison)}
      </p>
      {rows.length > 0 && (
        <DataTable
          className="comparison-table"
          label="Comparison of variants"
          rows={rows}
          columns={columns}
          sort={sort}
          onSort={setSort}
        />
      )}
      {remarks && <p className="small muted">{remarks}</p>}
    </>
  );
}

export function CopyTable({ comparison }: { comparison: Comparison }): ReactElement {
  const copy = async (text: string): Promise<void> =>
    (await copyText(text))
      ? notify('info', 'The table is on the clipboard.')
      : notify('warning', 'The browser refused to copy. Select the table, and copy it by hand.');
  return (
    <Popover
      label="Copy the table"
      trigger={
        <Button look="quiet" icon={Copy}>
          Copy
        </Button>
      }
    >
      {(close) => (
        <div className="menu">
          <Button look="quiet" onClick={() => void copy(markdownTable(comparison)).then(close)}>
            As Markdown
          </Button>
          <Button look="quiet" onClick={() => void copy(latexTable(comparison)).then(close)}>
            As LaTeX
          </Button>
        </div>
      )}
    </Popover>
  );
}
