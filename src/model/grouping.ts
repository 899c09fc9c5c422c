import type { HparamValue } from '../format/decode/summary';
import { type Catalog, ownNameOf, type RunEntry } from './catalog';
import { directoryOf } from './file-names';
import { groupBy } from './multimap';
import { compareNatural } from './natural-order';
import { compilePattern } from './pattern';
import { idAt, partsOfId } from './run-id';

export type Grouping =
  | { by: 'ranks' }
  | { by: 'none' }
  | { by: 'folder' }
  | { by: 'pattern'; pattern: string }
  | { by: 'hparam'; name: string };

export interface RunGroup {
  id: string;
  name: string;
  /** By id. */
  runs: string[];
  /** False where the user grouped plain runs, such as random seeds. */
  areRanks: boolean;
}

/** Runs that the grouping does not reach are in no group. */
export function groupRuns(catalog: Pick<Catalog, 'runs' | 'groups'>, grouping: Grouping): RunGroup[] {
  if (grouping.by === 'ranks') {
    return catalog.groups.map(({ id, name, members }) => ({
      id,
      name,
      runs: members.map(({ run }) => run),
      areRanks: true,
    }));
  }
  const sizeOfJob = new Map(catalog.groups.map(({ id, members }) => [id, members.length]));
  return [...groupBy(catalog.runs, namerOf(grouping, catalog.runs))]
    .flatMap(([name, runs]) => {
      if (name === undefined) return [];
      const job = runs[0].group?.id;
      const areRanks = runs.every(({ group }) => group?.id === job) && sizeOfJob.get(job ?? '') === runs.length;
      const id = grouping.by === 'folder' ? folderIdOf(runs[0]) : `group:${name}`;
      return [{ id, name, runs: runs.map((run) => run.id), areRanks }];
    })
    .sort((a, b) => compareNatural(a.name, b.name));
}

/** One hyperparameter's values, by run id. Often rank 0 alone logs it, so the others take the value that their job agrees on. */
export function hparamByRun(runs: readonly RunEntry[], name: string): Map<string, HparamValue> {
  const values = new Map<string, HparamValue>();
  for (const own of groupBy(runs, (run) => run.group?.id ?? run).values()) {
    const logged = own.map(({ hparams }) => hparams.find((hparam) => hparam.name === name)?.value);
    const [shared, other] = new Set(logged.filter((value) => value !== undefined));
    own.forEach(({ id }, at) => {
      const value = logged[at] ?? (other === undefined ? shared : undefined);
      if (value !== undefined) values.set(id, value);
    });
  }
  return values;
}

function folderIdOf(run: RunEntry): string {
  return idAt(partsOfId(run.id)?.place ?? 0, `${directoryOf(ownNameOf(run))}/`);
}

function namerOf(
  grouping: Exclude<Grouping, { by: 'ranks' }>,
  runs: readonly RunEntry[],
): (run: RunEntry) => string | undefined {
  switch (grouping.by) {
    case 'none':
      return () => undefined;
    case 'folder':
      return (run) => directoryOf(run.name) || run.logdir;
    case 'hparam': {
      const values = hparamByRun(runs, grouping.name);
      return ({ id }) => (values.has(id) ? `${grouping.name}=${values.get(id)}` : undefined);
    }
    case 'pattern': {
      const { pattern } = compilePattern(grouping.pattern);
      return (run) =>
        (pattern?.captures(run.name) ?? pattern?.captures(ownNameOf(run)))?.filter(Boolean).join(' ') || undefined;
    }
  }
}
