import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useRef, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import { safeFileName } from '../../../format/encode/safe-name';
import { messageOf } from '../../../format/error-message';
import type { Progress, TableOptions } from '../../../protocol/requests';
import { fetchDownload } from '../../../store/connection';
import type { Panel } from '../../../store/selectors/panels';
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
const MIME_TYPES = { csv: 'text/csv', parquet: 'application/vnd.apache.parquet' };
const SHAPES: Options<TableOptions['shape']> = [
  ['long', 'Long: a row per point'],
  ['wide', 'Wide: a column per tag'],
];

const formulasIn = (panels: readonly Panel[]): string[] => [
  ...new Set(panels.flatMap(({ series }) => series.flatMap((spec) => ('formula' in spec ? spec.formula : [])))),
];

export function TableDialog({ chart, onClose }: { chart?: Panel; onClose(): void }): ReactElement {
  const { catalog, view, outage } = useStore();
  const [visible, scalars, isLoading] = [
    useStore(selectVisibleRuns),
    useStore(selectScalarTags),
    useStore(selectIsLoading),
  ];
  const sections = useStore(selectSections);
  const [scope, setScope] = useState<Scope>(chart ? 'chart' : 'selection');
  const [options, setOptions] = useState<TableOptions>({ format: 'csv', shape: 'long', latestOnly: false });
  const [progress, setProgress] = useState<Progress>();
  const [error, setError] = useState<string>();
  const saving = useRef<AbortController>(undefined);
  useEffect(() => () => saving.current?.abort(), []);

  const matches = filterTest(view.tagFilter);
  // The filter also takes a chart by its title.
  const titled = sections.flatMap(({ panels }) =>
    panels.filter(({ kind, title }) => kind === 'scalar' && matches(title)),
  );
  const selected = [
    ...new Set([...[...scalars.keys()].filter(matches), ...titled.flatMap(({ tags }) => tags.map(({ name }) => name))]),
  ];
  const scopes: Record<Scope, { name: string; runs: string[]; tags: string[]; formulas: string[] }> = {
    chart: {
      name: 'This chart',
      runs: chart?.ownRuns ?? [...visible],
      tags: chart?.tags.map(({ name }) => name) ?? [],
      formulas: formulasIn(chart ? [chart] : []),
    },
    selection: {
      name: 'What is shown',
      runs: [...visible],
      tags: selected,
      formulas: formulasIn(sections.flatMap(({ panels }) => panels)),
    },
    all: { name: 'Everything', runs: catalog.runs.map(({ id }) => id), tags: [...scalars.keys()], formulas: [] },
  };
  const scopeOptions = Object.entries(scopes)
    .filter(([key]) => chart || key !== 'chart')
    .map(([key, { name, runs, tags, formulas }]) => {
      const series =
        plural(tags.length, 'tag') + (formulas.length > 0 ? ` and ${plural(formulas.length, 'formula')}` : '');
      return [key as Scope, `${name}: ${series} of ${plural(runs.length, 'run')}`] as const;
    });
  const { runs, tags, formulas } = scopes[scope];
  const isEmpty = runs.length * tags.length === 0;
  const save = async (): Promise<void> => {
    const { signal } = (saving.current = new AbortController());
    setError(undefined);
    setProgress({ share: 0 });
    const blob = await fetchDownload('table', { ...options, runs, tags, formulas }, signal, setProgress).catch(
      (error: unknown) => setError(messageOf(error)),
    );
    setProgress(undefined);
    if (!blob) return;
    const title = scope === 'chart' && chart ? chart.title : selectLogdirNames(useStore.getState(), '+');
    download(new Blob([blob], { type: MIME_TYPES[options.format] }), `${safeFileName(title)}.${options.format}`);
    onClose();
  };
  const warning =
    error ??
    (outage && 'Waiting for the server. A download starts by itself once it is back.') ??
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
        {progress && 'bytes' in progress && <span className="small muted">{formatBytes(progress.bytes)}</span>}
        {progress && <progress aria-label="Exporting" value={'share' in progress ? progress.share : undefined} />}
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" icon={Download} disabled={isEmpty || progress !== undefined} onClick={() => void save()}>
          Download
        </Button>
      </div>
    </Dialog>
  );
}
