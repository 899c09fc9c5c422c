import type { ReactNode } from 'react';
import { plural } from '../../../analysis/format-number';
import { selectHosts } from '../../../store/selectors/hosts';
import { selectFlaggedRuns, selectVisibleRuns } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { isolateRuns } from '../../../store/view/view-actions';

const MAX_LARGE_SQUARES = 96;
const MAX_SPOKEN = 5;

/** A square per host. A click shows only its ranks. By keyboard, the host's row in the list of runs does the same. */
export function HostMap(): ReactNode {
  const [byGroup, flagged, visible] = [useStore(selectHosts), useStore(selectFlaggedRuns), useStore(selectVisibleRuns)];
  const hosts = [...byGroup.values()]
    .flat()
    .map((host) => ({ ...host, blamed: host.runs.find((run) => flagged.has(run)) }));
  if (hosts.length === 0) return null;
  const named = hosts.filter(({ blamed }) => blamed).map(({ name }) => name);
  const summary = `${plural(hosts.length, 'host')}${named.length > 0 ? `, ${named.length} flagged` : ''}`;
  return (
    <div role="img" aria-label={[summary, ...named.slice(0, MAX_SPOKEN)].join(', ')}>
      <p className="small muted">{summary}</p>
      <div className={hosts.length > MAX_LARGE_SQUARES ? 'host-map fine' : 'host-map'}>
        {hosts.map(({ id, name, runs, blamed }) => (
          <span
            key={id}
            className={`${blamed ? 'flagged' : ''} ${runs.some((run) => visible.has(run)) ? '' : 'unticked'}`}
            title={`${name}: ${plural(runs.length, 'rank')}. ${flagged.get(blamed ?? '') ?? ''}`}
            onClick={() => isolateRuns(runs)}
          />
        ))}
      </div>
    </div>
  );
}
