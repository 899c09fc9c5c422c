import type { Catalog, RunEntry } from './catalog';
import { directoryOf } from './file-names';
import { groupBy } from './multimap';
import { compareNatural } from './natural-order';
import { compilePattern } from './pattern';

export type Grouping =
  | { by: 'ranks' }
  | { by: 'none' }
  | { by: 'folder' }
  | { by: 'pattern'; pattern: string }
  | { by: 'hparam'; name: string };

export interface RunGroup {
  name: string;
  runs: string[];
  /** False where the user grouped plain runs, such as random seeds. */
  areRanks: boolean;
}

/** Runs that the grouping does not reach are in no group. */
export function groupRuns(catalog: Pick<Catalog, 'runs' | 'groups'>, grouping: Grouping): RunGroup[] {
  if (grouping.by === 'ranks') {
    return catalog.groups.map(({ name, members }) => ({ name, runs: members.map(({ run }) => run), areRanks: true }));
  }
  const sizeOfRankGroup = new Map(catalog.groups.map(({ name, members }) => [name, members.length]));
  return [...groupBy(catalog.runs, namerOf(grouping))]
    .flatMap(([name, runs]) => {
      const { group } = runs[0];
      const areRanks = runs.every((run) => run.group === group) && sizeOfRankGroup.get(group ?? '') === runs.length;
      return name === undefined ? [] : [{ name, runs: runs.map((run) => run.name), areRanks }];
    })
    .sort((a, b) => compareNatural(a.name, b.name));
}

function namerOf(grouping: Exclude<Grouping, { by: 'ranks' }>): (run: RunEntry) => string | undefined {
  switch (grouping.by) {
    case 'none':
      return () => undefined;
    case 'folder':
      return (run) => directoryOf(run.name) || run.logdir;
    case 'hparam':
      return (run) => {
        const hparam = run.hparams.find(({ name }) => name === grouping.name);
        return hparam && `${hparam.name}=${hparam.value}`;
      };
    case 'pattern': {
      const { pattern } = compilePattern(grouping.pattern);
      return (run) => pattern?.captures(run.name)?.filter(Boolean).join(' ') || undefined;
    }
  }
}
