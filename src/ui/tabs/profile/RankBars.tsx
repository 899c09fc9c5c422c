import { TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { type Breakdown, PARTS } from '../../../analysis/profile/waits';
import { formatTime, PART_NAMES } from '../../../analysis/profile/wording';
import type { ProfiledRank, ShownCycle } from '../../../protocol/profiles';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { type Column, DataTable } from '../../controls/DataTable';
import { useIsNarrow } from '../../hooks/use-size';
import { colorOfPart, setProfile } from './profile-view';

/** With more ranks than fit, the slow ones come first. */
export function slowFirst({ ranks, slowRanks }: ShownCycle, fitting: number): ProfiledRank[] {
  const slow =
    ranks.length > fitting ? slowRanks.flatMap((slowRank) => ranks.find(({ rank }) => rank === slowRank) ?? []) : [];
  return [...new Set([...slow, ...ranks])];
}

export function RankName({ rank, isSlow }: { rank: ProfiledRank; isSlow: boolean }): ReactElement {
  return (
    <span className={isSlow ? 'row warning profile-rank' : 'row profile-rank'} title={rank.path}>
      Rank {rank.rank}
      {isSlow && <TriangleAlert role="img" aria-label="slow" />}
      {rank.isCut && <span className="muted">(cut)</span>}
    </span>
  );
}

const FITTING_RANKS = 8;

export function RankBars({ shown }: { shown: ShownCycle }): ReactElement {
  const { ranks, slowRanks, notes } = shown;
  const [theme, isNarrow, sort] = [useTheme(), useIsNarrow(), useStore(({ view }) => view.profile.rankSort)];
  const rows = useMemo(() => slowFirst(shown, FITTING_RANKS), [shown]);
  const longestUs = ranks.reduce((most, { time }) => Math.max(most, time?.total ?? 0), 0);
  const parts = PARTS.filter((part) => ranks.some(({ time }) => time?.[part]));
  const hasGpu = ranks.some(({ gpu }) => gpu);
  const timeColumn = (
    id: string,
    title: string,
    width: number,
    value: (row: ProfiledRank) => number | undefined,
  ): Column<ProfiledRank> => ({
    id,
    title,
    width,
    value,
    isNumeric: true,
    render: (row) => (value(row) === undefined ? '' : formatTime(value(row) ?? 0)),
  });
  const barOf = (time: Breakdown): ReactElement => (
    <div
      className="profile-bar"
      role="img"
      aria-label={parts.map((part) => `${PART_NAMES[part]} ${formatTime(time[part])}`).join(', ')}
    >
      {parts.map((part) => (
        <span
          key={part}
          title={`${PART_NAMES[part]}: ${formatTime(time[part])}, ${Math.round((100 * time[part]) / time.total)}% of the step`}
          style={{ width: `${(100 * time[part]) / longestUs}%`, background: colorOfPart(part, theme) }}
        />
      ))}
    </div>
  );
  const columns: Column<ProfiledRank>[] = [
    {
      id: 'rank',
      title: 'Rank',
      width: ranks.some(({ isCut }) => isCut) ? 130 : 104,
      value: ({ rank }) => rank,
      render: (row) => <RankName rank={row} isSlow={slowRanks.includes(row.rank)} />,
    },
    {
      id: 'bar',
      title: 'A step',
      width: isNarrow ? 250 : 200,
      wraps: true,
      value: ({ time }) => time?.total,
      render: ({ time }) => (time ? barOf(time) : <span className="muted">Its trace lacks this step.</span>),
    },
    timeColumn('total', 'Total', 84, ({ time }) => time?.total),
    ...parts.map((part) =>
      timeColumn(part, PART_NAMES[part], Math.max(84, 44 + 6 * PART_NAMES[part].length), ({ time }) => time?.[part]),
    ),
  ];
  if (hasGpu) {
    const idleShareOf = ({ gpu }: ProfiledRank): number | undefined =>
      gpu ? (100 * gpu.idleUs) / (gpu.idleUs + gpu.computeUs + gpu.nonComputeUs) : undefined;
    const percent = (value: number | null | undefined): string =>
      Number.isFinite(value) ? `${value?.toFixed(1)}%` : '';
    columns.push({
      id: 'gpuIdle',
      title: 'GPU idle',
      width: 92,
      isNumeric: true,
      value: idleShareOf,
      render: (row) => (
        <span title={row.gpu ? `${formatTime(row.gpu.idleUs)} in the whole trace` : undefined}>
          {percent(idleShareOf(row))}
        </span>
      ),
    });
    if (ranks.some(({ gpu }) => typeof gpu?.overlapPercent === 'number'))
      columns.push({
        id: 'overlap',
        title: 'Overlap',
        width: 88,
        isNumeric: true,
        value: ({ gpu }) => gpu?.overlapPercent,
        render: ({ gpu }) => percent(gpu?.overlapPercent),
      });
  }
  const ofGpu =
    columns.at(-1)?.id === 'overlap'
      ? 'GPU idle, and the share of communication that overlaps compute, are'
      : 'GPU idle is';
  return (
    <section className="stack">
      <div className="row wrap profile-head">
        <h2>Where the time goes</h2>
        {parts.map((part) => (
          <span key={part} className="row small profile-key">
            <i style={{ background: colorOfPart(part, theme) }} />
            {PART_NAMES[part]}
          </span>
        ))}
      </div>
      <DataTable
        className="profile-ranks"
        label="Time by rank"
        rows={rows}
        columns={columns}
        sort={sort}
        onSort={(rankSort) => setProfile({ rankSort })}
      />
      <p className="small muted">
        {[
          hasGpu
            ? `As the GPU sees it: what compute hides is not counted. ${ofGpu} of the whole trace.`
            : 'Idle is the time in no operator, as in Python.',
          ...notes,
        ].join(' ')}
      </p>
    </section>
  );
}
