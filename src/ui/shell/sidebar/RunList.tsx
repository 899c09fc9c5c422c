import { ChevronDown, ChevronRight, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import type { RunGroup } from '../../../model/grouping';
import { highlighting } from '../../../store/hover';
import { selectFlaggedRuns, selectGroups, selectListedRuns } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { isolateRuns, toggled } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { PathText } from '../../controls/labels';
import { RunsCheckbox } from '../../controls/RunsCheckbox';
import { VirtualList } from '../../controls/VirtualList';
import { RunRow } from './RunRow';

type Row = { group: RunGroup; isOpen: boolean } | { run: string; isInGroup: boolean };

/** In a longer group, flagged runs are listed first, where they are seen. */
const MAX_IN_PLAIN_ORDER = 16;

export function RunList(): ReactElement {
  const [listed, groups, flagged] = [useStore(selectListedRuns), useStore(selectGroups), useStore(selectFlaggedRuns)];
  const [closed, setClosed] = useState<string[]>([]);
  const rows = useMemo((): Row[] => {
    const ungrouped = new Set(listed.map(({ id }) => id));
    const grouped = groups.flatMap((whole): Row[] => {
      // A run without other seeds needs no heading.
      if (whole.isVariant && whole.runs.length === 1) return [];
      const group = { ...whole, runs: whole.runs.filter((run) => ungrouped.delete(run)) };
      const isOpen = !closed.includes(group.id);
      const ordered =
        group.runs.length > MAX_IN_PLAIN_ORDER
          ? group.runs.toSorted((a, b) => Number(flagged.has(b)) - Number(flagged.has(a)))
          : group.runs;
      return group.runs.length > 0
        ? [{ group, isOpen }, ...(isOpen ? ordered : []).map((run) => ({ run, isInGroup: true }))]
        : [];
    });
    return [...grouped, ...[...ungrouped].map((run) => ({ run, isInGroup: false }))];
  }, [listed, groups, closed, flagged]);
  const isFiltered = useStore(({ view }) => view.runFilter !== '');
  if (rows.length === 0)
    return <p className="sidebar-head muted">{isFiltered ? 'No run matches the filter.' : 'No runs.'}</p>;
  return (
    <VirtualList label="Runs" rows={rows} keyOf={(row) => ('run' in row ? `run ${row.run}` : `group ${row.group.id}`)}>
      {(row) =>
        'run' in row ? (
          <RunRow {...row} />
        ) : (
          <GroupRow {...row} onToggle={() => setClosed(toggled(closed, row.group.id))} />
        )
      }
    </VirtualList>
  );
}

function GroupRow({
  group: { id, name, runs, areRanks, isVariant },
  isOpen,
  onToggle,
}: {
  group: RunGroup;
  isOpen: boolean;
  onToggle(): void;
}): ReactElement {
  const flagged = useStore(selectFlaggedRuns);
  const hasRanks = useStore(({ catalog }) => catalog.groups.length > 0);
  const finding = isOpen ? undefined : flagged.get(runs.find((run) => flagged.has(run)) ?? '');
  return (
    <div className="side-row group" {...highlighting({ group: id })}>
      <IconButton
        icon={isOpen ? ChevronDown : ChevronRight}
        label={`${isOpen ? 'Collapse' : 'Expand'} ${name}`}
        aria-expanded={isOpen}
        onClick={onToggle}
      />
      <label className="check grow">
        <RunsCheckbox runs={runs} />
        <PathText text={name} />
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
