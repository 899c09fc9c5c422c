import { CircleCheck, Clock, File, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo, useRef, useState } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import type { FileRow, LogdirStatus } from '../../../protocol/changes';
import { useStore } from '../../../store/store';
import type { Sort } from '../../../store/view/view';
import { Button } from '../../controls/Button';
import { type Column, DataTable } from '../../controls/DataTable';
import { PathText } from '../../controls/labels';
import { useIsNarrow, useSize } from '../../hooks/use-size';
import { retry } from '../../shell/open/LogdirAlerts';
import { isTroubled, sentencesOn, stateOf, useFileRows } from './file-rows';

/** With less room, a file's state and notes go under its name, where they need no scrolling sideways. */
const FULL_WIDTH = 1080;
const MAX_SETTINGS_PROBLEMS = 3;

function State({ row }: { row: FileRow }): ReactElement {
  const state = stateOf(row);
  const Icon = isTroubled(row)
    ? TriangleAlert
    : state === 'Intact'
      ? CircleCheck
      : row.state === 'listed'
        ? File
        : Clock;
  return (
    <span className={isTroubled(row) ? 'row warning' : 'row'}>
      <Icon aria-hidden className={state === 'Intact' ? 'good' : undefined} />
      {state}
    </span>
  );
}

function Notes({ row }: { row: FileRow }): ReactElement {
  return (
    <div className="row">
      <div className="stack grow">
        {sentencesOn(row).map((sentence, index) => (
          <p key={index}>{sentence}</p>
        ))}
      </div>
      {row.state === 'failed' && <Button onClick={() => retry(row.logdirKey)}>Retry</Button>}
    </div>
  );
}

/** Says how many files came from an index, and which parts of an index or the cache could not be used. */
function StorageNotes({ status, isNamed }: { status: LogdirStatus; isNamed: boolean }): ReactElement {
  const { key, name, indexed, notices } = status;
  const prefix = isNamed ? `${name}: ` : '';
  return (
    <>
      {indexed && (
        <div className="row">
          <p className="muted">
            {prefix}The index has {plural(indexed.files, 'file')}, verified when it was written.
            {indexed.unchecked > 0 && ` Not checked for newer data: ${formatCount(indexed.unchecked)} of them.`}
          </p>
          {indexed.unchecked > 0 && <Button onClick={() => retry(key)}>Check now</Button>}
        </div>
      )}
      {notices.map((notice) => (
        <p key={notice} className="warning">
          {prefix}
          {notice}
        </p>
      ))}
    </>
  );
}

/** The files of settings, such as `hparams.yaml`, that gave none. They are no logs, so the table has no row for them. */
function SettingsProblems({ isNamed }: { isNamed: boolean }): ReactElement {
  const runs = useStore(({ catalog }) => catalog.runs);
  const problems = [
    ...new Set(
      runs.flatMap(({ logdir, settingsProblem }) =>
        settingsProblem === undefined ? [] : (isNamed ? `${logdir}/` : '') + settingsProblem,
      ),
    ),
  ];
  const more = problems.length - MAX_SETTINGS_PROBLEMS;
  return (
    <>
      {problems.slice(0, MAX_SETTINGS_PROBLEMS).map((problem) => (
        <p key={problem} className="warning">
          No settings were read from {problem}
        </p>
      ))}
      {more > 0 && <p className="warning">{plural(more, 'more file')} of settings could not be read.</p>}
    </>
  );
}

export function FilesTab(): ReactElement {
  const found = useFileRows();
  const logdirs = useStore((state) => state.logdirs);
  const [sort, setSort] = useState<Sort>();
  const rows = useMemo(() => found?.toSorted((a, b) => Number(isTroubled(b)) - Number(isTroubled(a))) ?? [], [found]);
  const page = useRef<HTMLDivElement>(null);
  const room = useSize(page)?.width ?? Infinity;
  const [isCompact, isNarrow] = [room < FULL_WIDTH, useIsNarrow()];
  const hasSeveral = logdirs.length > 1;
  const columns = useMemo((): Column<FileRow>[] => {
    const pathOf = ({ logdir, path }: FileRow): string => (hasSeveral ? `${logdir}/${path}` : path);
    const all: Column<FileRow>[] = [
      {
        id: 'path',
        title: 'File',
        width: 440,
        value: pathOf,
        render: (row) => (
          <div className="row">
            <PathText text={pathOf(row)} />
          </div>
        ),
      },
      {
        id: 'bytes',
        title: 'Size',
        width: 96,
        isNumeric: true,
        isMinor: true,
        value: ({ bytes }) => bytes,
        render: ({ bytes }) => formatBytes(bytes),
      },
      {
        id: 'records',
        title: 'Records',
        width: 104,
        isNumeric: true,
        isMinor: true,
        value: ({ records }) => records,
        render: ({ records, state }) => (state === 'listed' ? '' : formatCount(records)),
      },
      { id: 'state', title: 'State', width: 132, value: stateOf, render: (row) => <State row={row} /> },
      {
        id: 'notes',
        title: 'Notes',
        width: 260,
        wraps: true,
        value: (row) => sentencesOn(row)[0],
        render: (row) => <Notes row={row} />,
      },
    ];
    if (!isCompact) return all;
    const [path, bytes, records, state] = all;
    const render = (row: FileRow): ReactElement => (
      <>
        {path.render?.(row)}
        {isNarrow && <State row={row} />}
        <Notes row={row} />
      </>
    );
    return [{ ...path, width: 200, wraps: true, render }, ...(isNarrow ? [] : [state, bytes, records])];
  }, [hasSeveral, isCompact, isNarrow]);
  if (!found) return <div ref={page} className="tab-page" />;
  const sum = (field: 'bytes' | 'records'): number => rows.reduce((total, row) => total + row[field], 0);
  const points = logdirs.reduce((total, { scalarPoints }) => total + scalarPoints, 0);
  const troubled = rows.filter(isTroubled).length;
  return (
    <div ref={page} className="tab-page">
      <p>
        <strong>{plural(rows.length, 'file')}</strong>
        <span className="muted">
          {' '}
          · {formatBytes(sum('bytes'))} · {plural(sum('records'), 'record')} with both checksums verified ·{' '}
          {plural(points, 'scalar point')}
        </span>
        {troubled > 0 && <span className="warning"> · {plural(troubled, 'file')} with problems</span>}
      </p>
      {logdirs.map((status) => (
        <StorageNotes key={status.key} status={status} isNamed={hasSeveral} />
      ))}
      <SettingsProblems isNamed={hasSeveral} />
      <DataTable label="Files" rows={rows} columns={columns} sort={sort} onSort={setSort} />
    </div>
  );
}
