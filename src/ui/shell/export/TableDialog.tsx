import { proxy } from 'comlink';
import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import type { TableOptions } from '../../../engine/export/table';
import { safeFileName } from '../../../format/encode/safe-name';
import { engine } from '../../../store/engine-client';
import { filterTest, selectVisibleRuns } from '../../../store/selectors/runs';
import { selectScalarTags, selectSections } from '../../../store/selectors/sections';
import { selectIsLoading, selectLogdirNames, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { download } from '../../controls/download';
import { Check, type Options, Select } from '../../controls/fields';
import { Dialog } from '../../controls/overlays';

type Scope = 'chart' | 'selection' | 'all';

const FORMATS: Options<TableOptions['format']> = [
  ['csv', 'CSV'],
  ['parquet', 'Parquet, for pandas, DuckDB or Spark'],
];
const SHAPES: Options<TableOptions['shape']> = [
  ['long', 'Long: a row per point'],
  ['wide', 'Wide: a column per tag'],
];

export function TableDialog({
  chart,
  onClose,
}: {
  chart?: { title: string; tags: string[] };
  onClose(): void;
}): ReactElement {
  const { catalog, view } = useStore();
  const [visible, scalars, isLoading] = [
    useStore(selectVisibleRuns),
    useStore(selectScalarTags),
    useStore(selectIsLoading),
  ];
  const sections = useStore(selectSections);
  const [scope, setScope] = useState<Scope>(chart ? 'chart' : 'selection');
  const [options, setOptions] = useState<TableOptions>({ format: 'csv', shape: 'long', latestOnly: false });
  const [share, setShare] = useState<number>();
  const [error, setError] = useState<string>();
  useEffect(() => () => void engine.cancelSaving(), []);

  const matches = filterTest(view.tagFilter);
  // The filter also takes a chart by its title.
  const titled = sections.flatMap(({ panels }) =>
    panels.filter(({ kind, title }) => kind === 'scalar' && matches(title)),
  );
  const selected = [
    ...new Set([...[...scalars.keys()].filter(matches), ...titled.flatMap(({ tags }) => tags.map(({ name }) => name))]),
  ];
  const scopes: Record<Scope, { name: string; runs: string[]; tags: string[] }> = {
    chart: { name: 'This chart', runs: [...visible], tags: chart?.tags ?? [] },
    selection: { name: 'What is shown', runs: [...visible], tags: selected },
    all: { name: 'Everything', runs: catalog.runs.map(({ name }) => name), tags: [...scalars.keys()] },
  };
  const scopeOptions = Object.entries(scopes)
    .filter(([key]) => chart || key !== 'chart')
    .map(
      ([key, { name, runs, tags }]) =>
        [key as Scope, `${name}: ${plural(tags.length, 'tag')} of ${plural(runs.length, 'run')}`] as const,
    );
  const { runs, tags } = scopes[scope];
  const isEmpty = runs.length * tags.length === 0;
  const save = async (): Promise<void> => {
    setShare(0);
    const { blob, failure } = await engine.table({ ...options, runs, tags }, proxy(setShare));
    setShare(undefined);
    setError(failure);
    if (!blob) return;
    const title = scope === 'chart' && chart ? chart.title : selectLogdirNames(useStore.getState(), '+');
    download(blob, `${safeFileName(title)}.${options.format}`);
    onClose();
  };
  const warning =
    error ??
    (isEmpty
      ? 'No scalar matches this selection.'
      : isLoading && 'The logs are still loading, so the table would lack points.');
  return (
    <Dialog title="Export scalars" onClose={onClose}>
      <div className="form">
        <Select<Scope> label="Data" value={scope} options={scopeOptions} onChange={setScope} />
        <Select
          label="Format"
          value={options.format}
          options={FORMATS}
          onChange={(format) => setOptions({ ...options, format })}
        />
        <Select
          label="Shape"
          value={options.shape}
          options={SHAPES}
          onChange={(shape) => setOptions({ ...options, shape })}
        />
        <Check
          label="Leave out points that a restart wrote over"
          isOn={options.latestOnly}
          onChange={(latestOnly) => setOptions({ ...options, latestOnly })}
        />
        <p className="small muted">
          Every point as logged, whatever the zoom and smoothing. For a figure, use a chart’s own menu.
        </p>
        {warning && (
          <p className="warning" role="alert">
            {warning}
          </p>
        )}
      </div>
      <div className="row end">
        {share !== undefined && <progress aria-label="Exporting" value={share} />}
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" icon={Download} disabled={isEmpty || share !== undefined} onClick={() => void save()}>
          Download
        </Button>
      </div>
    </Dialog>
  );
}
