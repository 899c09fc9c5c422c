import { type ReactElement, useMemo } from 'react';
import { formatNumber } from '../../../analysis/format-number';
import type { TableRow } from '../../../analysis/profile/tables';
import { formatTime } from '../../../analysis/profile/wording';
import { LIMITS } from '../../../format/limits';
import type { ProfileJob } from '../../../model/profile-jobs';
import type { CycleEntry, ProfileSide, ShownCycle } from '../../../protocol/profiles';
import { ask } from '../../../store/connection';
import { useStore } from '../../../store/store';
import { type Column, DataTable } from '../../controls/DataTable';
import { type Options, Segmented, Select } from '../../controls/fields';
import { limitedTo } from '../../controls/mistakes';
import { capitalised, setProfile, useOnceRead } from './profile-view';

interface OperatorTableProps {
  job: string;
  jobs: ProfileJob[];
  cycles: CycleEntry[];
  shown: ShownCycle;
}

const keyOf = (side: Partial<ProfileSide> | undefined): string =>
  side ? JSON.stringify([side.job, side.cycle, side.rank]) : '';
const differenceOf = ({ selfUs, otherUs = 0 }: TableRow): number => selfUs - otherUs;

export function OperatorTable({ job, jobs, cycles, shown }: OperatorTableProps): ReactElement {
  const hasGpu = shown.ranks.some(({ gpu }) => gpu);
  const wantedKind = useStore(({ view }) => view.profile.table);
  const wantedRank = useStore(({ view }) => view.profile.rank);
  const wantedOther = useStore(({ view }) => view.profile.against);
  const search = useStore(({ view }) => view.profile.search ?? '');
  const sort = useStore(({ view }) => view.profile.tableSort);
  const kind = hasGpu ? (wantedKind ?? 'kernels') : 'operators';
  const rank = shown.ranks.find((each) => each.rank === wantedRank)?.rank;
  const hasRanks = shown.ranks.length > 1;
  // What the table can be set against. Each names one of a rank, a cycle and a job, and takes the rest from the table.
  const others: [Partial<ProfileSide>, string][] = [
    ...shown.ranks
      .filter((each) => hasRanks && each.rank !== rank)
      .map((each): [Partial<ProfileSide>, string] => [{ rank: each.rank }, `Rank ${each.rank}`]),
    ...cycles
      .filter(({ id }) => id !== shown.id)
      .map(({ id, label }): [Partial<ProfileSide>, string] => [{ cycle: id }, capitalised(label)]),
    ...jobs.filter(({ id }) => id !== job).map(({ id, name }): [Partial<ProfileSide>, string] => [{ job: id }, name]),
  ];
  const [other, otherName] = others.find(([side]) => keyOf(side) === keyOf(wantedOther)) ?? [];
  const of = { job, cycle: shown.id, rank };
  const against = other && { ...of, ...(other.job && { cycle: undefined }), ...other };
  const { args, reply, error, progress } = useOnceRead({ kind, of, against }, (args, signal) =>
    ask('profileTable', args, signal),
  );
  const isCompared = args?.against !== undefined;
  const rows = useMemo(() => {
    const found = reply?.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase())) ?? [];
    return isCompared ? found.sort((a, b) => Math.abs(differenceOf(b)) - Math.abs(differenceOf(a))) : found;
  }, [reply, search, isCompared]);
  const columns = columnsOf(
    kind === 'kernels',
    isCompared ? (otherName ?? 'Other') : undefined,
    hasRanks && args?.of.rank === undefined,
  );
  const ranks: Options<string> = [
    ['', 'Mean of all'],
    ...shown.ranks.map((each) => [`${each.rank}`, `Rank ${each.rank}`] as const),
  ];
  return (
    <section className="stack">
      <div className="row wrap profile-head">
        <h2>{hasGpu ? 'In a mean step' : 'Operators in a mean step'}</h2>
        {hasGpu && (
          <Segmented
            label="Table"
            value={kind}
            options={[
              ['kernels', 'Kernels'],
              ['operators', 'Operators'],
            ]}
            onChange={(table) => setProfile({ table })}
          />
        )}
        {hasRanks && (
          <Select
            label="Rank"
            value={`${rank ?? ''}`}
            options={ranks}
            onChange={(rank) => setProfile({ rank: rank ? Number(rank) : undefined })}
          />
        )}
        {others.length > 0 && (
          <Select
            label="Against"
            value={keyOf(other)}
            options={[['', 'Nothing'], ...others.map(([side, name]) => [keyOf(side), name] as const)]}
            onChange={(key) =>
              setProfile({ against: others.find(([side]) => keyOf(side) === key)?.[0], tableSort: undefined })
            }
          />
        )}
        <input
          type="text"
          aria-label={`Search the ${kind}`}
          placeholder="Search"
          spellCheck={false}
          {...limitedTo(LIMITS.patternLength)}
          value={search}
          onChange={({ target }) => setProfile({ search: target.value || undefined }, 'profile search')}
        />
        {progress && (
          <span className="muted" role="status">
            {progress}
          </span>
        )}
      </div>
      {error && <p className="warning">{error}</p>}
      {reply && rows.length === 0 && (
        <p className="muted">{reply.length > 0 ? `No name has “${search}” in it.` : `These traces hold no ${kind}.`}</p>
      )}
      {rows.length > 0 && (
        <DataTable
          className="profile-totals"
          label={capitalised(kind)}
          rows={rows}
          columns={columns}
          sort={sort}
          onSort={(tableSort) => setProfile({ tableSort })}
        />
      )}
    </section>
  );
}

function columnsOf(areKernels: boolean, otherName: string | undefined, hasSpread: boolean): Column<TableRow>[] {
  const time = (id: string, title: string, value: (row: TableRow) => number): Column<TableRow> => ({
    id,
    title,
    value,
    width: Math.max(92, 30 + 6.5 * title.length),
    isNumeric: true,
    render: (row) => formatTime(value(row)),
  });
  const name: Column<TableRow> = {
    id: 'name',
    title: 'Name',
    width: 200,
    wraps: true,
    value: (row) => row.name,
    render: (row) => (
      <div className="clip" title={row.name}>
        {row.name}
      </div>
    ),
  };
  const own = time('self', areKernels ? 'Time' : 'Own time', ({ selfUs }) => selfUs);
  if (otherName !== undefined) {
    const change = (row: TableRow): string =>
      !row.otherUs ? 'only here' : row.calls === 0 ? 'only there' : `${formatNumber(row.selfUs / row.otherUs, 3)}x`;
    return [
      name,
      {
        ...time('difference', 'Difference', differenceOf),
        width: 116,
        render: (row) => (differenceOf(row) > 0 ? '+' : '') + formatTime(differenceOf(row)),
      },
      own,
      { ...time('other', otherName, ({ otherUs = 0 }) => otherUs), width: 140 },
      {
        id: 'ratio',
        title: 'Ratio',
        width: 100,
        isNumeric: true,
        value: ({ selfUs, otherUs = 0 }) => selfUs / otherUs,
        render: change,
      },
    ];
  }
  return [
    name,
    own,
    ...(areKernels ? [] : [time('total', 'With callees', ({ totalUs }) => totalUs)]),
    {
      id: 'calls',
      title: 'Calls',
      width: 72,
      isNumeric: true,
      value: ({ calls }) => calls,
      render: ({ calls }) => formatNumber(calls, 3),
    },
    ...(hasSpread
      ? [
          time('least', 'Least of a rank', ({ leastUs }) => leastUs),
          {
            ...time('most', 'Most of a rank', ({ mostUs }) => mostUs),
            width: 156,
            render: ({ mostUs, mostRank }: TableRow) => (
              <>
                {formatTime(mostUs)} <span className="muted">rank {mostRank}</span>
              </>
            ),
          },
          time('spread', 'Spread', ({ leastUs, mostUs }) => mostUs - leastUs),
        ]
      : []),
  ];
}
