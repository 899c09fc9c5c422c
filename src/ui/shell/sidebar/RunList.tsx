import { ChevronDown, ChevronRight, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import type { RunGroup } from '../../../model/grouping';
import { highlighting } from '../../../store/hover';
import { type HostGroup, selectHosts } from '../../../store/selectors/hosts';
import { selectFlaggedRuns, selectGroups, selectListedRuns } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { isolateRuns, toggled } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { PathText } from '../../controls/labels';
import { RunsCheckbox } from '../../controls/RunsCheckbox';
import { VirtualList } from '../../controls/VirtualList';
import { RunRow } from './RunRow';

type Row = { group: RunGroup; isOpen: boolean; short?: string } | { run: string; isInGroup: boolean; under?: string };

/** In a longer group, flagged runs are listed first, where they are seen. */
const MAX_IN_PLAIN_ORDER = 16;

const memberRow = (run: string): Row => ({ run, isInGroup: true });

export function RunList(): ReactElement {
  const [listed, groups, flagged] = [useStore(selectListedRuns), useStore(selectGroups), useStore(selectFlaggedRuns)];
  const hosts = useStore(selectHosts);
  const isFiltered = useStore(({ view }) => view.runFilter !== '');
  // The groups and hosts that the user has toggled. Groups start open, and hosts closed.
  const [flipped, setFlipped] = useState<string[]>([]);
  const rows = useMemo((): Row[] => {
    const ungrouped = new Set(listed.map(({ id }) => id));
    const isFlagged = ({ runs }: RunGroup): boolean => runs.some((run) => flagged.has(run));
    const hostRows = (own: HostGroup[] | undefined): Row[] | undefined =>
      own
        ?.toSorted((a, b) => Number(isFlagged(b)) - Number(isFlagged(a)))
        .flatMap((host) => {
          const isOpen = flipped.includes(host.id);
          // A flagged rank stays in sight under its folded host.
          const runs = host.runs.filter((run) => isOpen || flagged.has(run));
          return [{ group: host, isOpen, short: host.short }, ...runs.map(memberRow)];
        });
    const grouped = groups.flatMap((whole): Row[] => {
      // A run without other seeds needs no heading.
      if (whole.isVariant && whole.runs.length === 1) return [];
      const group = { ...whole, runs: whole.runs.filter((run) => ungrouped.delete(run)) };
      const isOpen = !flipped.includes(group.id);
      const ordered =
        group.runs.length > MAX_IN_PLAIN_ORDER
          ? group.runs.toSorted((a, b) => Number(flagged.has(b)) - Number(flagged.has(a)))
          : group.runs;
      // With a filter, the matching ranks are listed directly, and not folded by host.
      const members =
        hostRows(isFiltered ? undefined : hosts.get(group.id)) ??
        ordered.map((run) => ({ ...memberRow(run), under: group.name }));
      return group.runs.length > 0 ? [{ group, isOpen }, ...(isOpen ? members : [])] : [];
    });
    return [...grouped, ...[...ungrouped].map((run) => ({ run, isInGroup: false }))];
  }, [listed, groups, flipped, flagged, hosts, isFiltered]);
  if (rows.length === 0)
    return <p className="sidebar-head muted">{isFiltered ? 'No run matches the filter.' : 'No runs.'}</p>;
  return (
    <VirtualList label="Runs" rows={rows} keyOf={(row) => ('run' in row ? `run ${row.run}` : `group ${row.group.id}`)}>
      {(row) =>
        'run' in row ? (
          <RunRow {...row} />
        ) : (
          <GroupRow {...row} onToggle={() => setFlipped(toggled(flipped, row.group.id))} />
        )
      }
    </VirtualList>
  );
}

function GroupRow({
  group: { id, name, runs, areRanks, isVariant },
  isOpen,
  short,
  onToggle,
}: {
  group: RunGroup;
  isOpen: boolean;
  /** Set on a host's row. */
  short?: string;
  onToggle(): void;
}): ReactElement {
  const flagged = useStore(selectFlaggedRuns);
  const hasRanks = useStore(({ catalog }) => catalog.groups.length > 0);
  const finding = isOpen ? undefined : flagged.get(runs.find((run) => flagged.has(run)) ?? '');
  return (
    <div className={short === undefined ? 'side-row group' : 'side-row group host'} {...highlighting({ group: id })}>
      <IconButton
        icon={isOpen ? ChevronDown : ChevronRight}
        label={`${isOpen ? 'Collapse' : 'Expand'} ${name}`}
        aria-expanded={isOpen}
        onClick={onToggle}
      />
      <label className="check grow">
        <RunsCheckbox runs={runs} />
        <PathText text={name} short={short} />
      </label>
      {finding && <TriangleAlert className="warning" role="img" aria-label={finding} />}
      <span className="small muted side-count">
        {plural(runs.length, areRanks ? 'rank' : isVariant && !hasRanks ? 'seed' : 'run')}
      </span>
      <div className="side-actions">
        <button
          type="button"
          className="link small"
          aria-label={`Only this: ${name}`}
          onClick={() => isolateRuns(runs)}
        >
          only this
        </button>
      </div>
    </div>
  );
}
