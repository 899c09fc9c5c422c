import { lruMemoize } from 'reselect';
import type { RunEntry } from '../../model/catalog';
import { differingParts } from '../../model/differing-parts';
import type { RunGroup } from '../../model/grouping';
import { groupBy } from '../../model/multimap';
import type { State } from '../store';
import { selectGroups } from './runs';

/** The ranks of one job on one host. */
export interface HostGroup extends RunGroup {
  short: string;
}

const MAX_UNFOLDED_RANKS = 16;
const WHOLE_NAME_LENGTH = 14;

function hostsByGroup(entries: readonly RunEntry[], groups: readonly RunGroup[]): Map<string, HostGroup[]> {
  const hostOf = new Map(entries.map(({ id, host }) => [id, host]));
  return new Map(
    groups.flatMap(({ id, runs, areRanks }) => {
      const byHost = groupBy(
        areRanks && runs.length > MAX_UNFOLDED_RANKS ? runs : [],
        (run) => hostOf.get(run) || '(no host)',
      );
      if (byHost.size < 2 || byHost.size === runs.length) return [];
      const parts = differingParts([...byHost.keys()].filter(({ length }) => length > WHOLE_NAME_LENGTH));
      const hosts = [...byHost].map(([name, own]) => ({
        id: `${id} ${name}`,
        name,
        short: parts.get(name) ?? name,
        runs: own,
        areRanks,
      }));
      return [[id, hosts] as const];
    }),
  );
}

const hostsOf = lruMemoize(hostsByGroup);

/** By group id, the hosts of each job that has too many ranks to list. */
export const selectHosts = (state: State): ReadonlyMap<string, HostGroup[]> =>
  hostsOf(state.catalog.runs, selectGroups(state));
