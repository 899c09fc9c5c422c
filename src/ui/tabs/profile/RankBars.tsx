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
/** Short enough that every column fits a window of 900 pixels. The key above the table has the whole names. */
const PART_TITLES = { ...PART_NAMES, data: 'Loading', waiting: 'Waiting' };

function figureColumn(
  id: string,
  title: string,
  format: (figure: number) => string,
  value: (row: ProfiledRank) => number | null | undefined,
): Column<ProfiledRank> {
  const render = (row: ProfiledRank): string => (Number.isFinite(value(row)) ? format(value(row) ?? 0) : '');
  return { id, title, value, render, width: Math.max(76, 30 + 6.5 * title.length), isNumeric: true };
}

const percent = (value: number): string => `${value.toFixed(1)}%`;

const GPU_IDLE = figureColumn('gpuIdle', 'GPU idle', percent, ({ gpu }) =>
  gpu ? (100 * gpu.idleUs) / (gpu.idleUs + gpu.computeUs + gpu.nonComputeUs) : undefined,
);

export function RankBars({ shown }: { shown: ShownCycle }): ReactElement {
  const { ranks, slowRanks, notes } = shown;
  const [theme, isNarrow, sort] = [useTheme(), useIsNarrow(), useStore(({ view }) => view.profile.rankSort)];
  const rows = useMemo(() => slowFirst(shown, FITTING_RANKS), [shown]);
  const longestUs = ranks.reduce((most, { time }) => Math.max(most, time?.total ?? 0), 0);
  const parts = PARTS.filter((part) => ranks.some(({ time }) => time?.[part]));
  const hasGpu = ranks.some(({ gpu }) => gpu);
  const hasOverlap = ranks.some(({ gpu }) => typeof gpu?.overlapPercent === 'number');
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
      width: ranks.some(({ isCut }) => isCut) ? 126 : 96,
      value: ({ rank }) => rank,
      render: (row) => <RankName rank={row} isSlow={slowRanks.includes(row.rank)} />,
    },
    {
      id: 'bar',
      title: 'A step',
      width: isNarrow ? 250 : 100,
      wraps: true,
      value: ({ time }) => time?.total,
      render: ({ time }) => (time ? barOf(time) : <span className="muted">Its trace lacks this step.</span>),
    },
    figureColumn('total', 'Total', formatTime, ({ time }) => time?.total),
    ...parts.map((part) => figureColumn(part, PART_TITLES[part], formatTime, ({ time }) => time?.[part])),
  ];
  if (hasGpu) {
    const render = (row: ProfiledRank): ReactElement => (
      <span title={row.gpu ? `${formatTime(row.gpu.idleUs)} in the whole trace` : undefined}>
        {GPU_IDLE.render?.(row)}
      </span>
    );
    columns.push({ ...GPU_IDLE, render });
  }
  if (hasOverlap) columns.push(figureColumn('overlap', 'Overlap', percent, ({ gpu }) => gpu?.overlapPercent));
  const ofGpu = hasOverlap ? 'GPU idle, and the share of communication that overlaps compute, are' : 'GPU idle is';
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
