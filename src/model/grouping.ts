import type { HparamValue } from '../format/decode/summary';
import { type Catalog, ownNameOf, type RunEntry } from './catalog';
import { directoryOf } from './file-names';
import { groupBy } from './multimap';
import { compareNatural } from './natural-order';
import { compilePattern } from './pattern';
import { idAt, partsOfId } from './run-id';
import { findVariants, mayHaveSeeds, trialsOf, type Variant } from './variants';

export type Grouping =
  /** `auto` groups by job where there are ranks, and otherwise by variant where there are seeds. */
  | { by: 'auto' }
  | { by: 'variants' }
  | { by: 'ranks' }
  | { by: 'none' }
  | { by: 'folder' }
  | { by: 'pattern'; pattern: string }
  | { by: 'hparam'; name: string; others?: string[] };

export interface RunGroup {
  id: string;
  name: string;
  /** By id. */
  runs: string[];
  /** False where the user grouped plain runs, such as random seeds. */
  areRanks: boolean;
  isVariant?: boolean;
}

/** Runs that the grouping does not reach are in no group. */
export function groupRuns(catalog: Pick<Catalog, 'runs' | 'groups'>, grouping: Grouping): RunGroup[] {
  if (grouping.by === 'variants' || (grouping.by === 'auto' && catalog.groups.length === 0)) {
    if (grouping.by === 'auto' && !mayHaveSeeds(catalog.runs)) return [];
    const variants = variantsOf(catalog.runs);
    if (grouping.by === 'auto' && variants.every(({ trials }) => trials.length === 1)) return [];
    return variants.map(({ id, name, trials }) => ({
      id,
      name,
      runs: trials.flatMap(({ runs }) => runs.map((run) => run.id)),
      areRanks: trials.length === 1 && trials[0].runs.length > 1,
      isVariant: true,
    }));
  }
  if (grouping.by === 'ranks' || grouping.by === 'auto') {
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

const variantsByRuns = new WeakMap<readonly RunEntry[], Variant[]>();

function variantsOf(runs: readonly RunEntry[]): Variant[] {
  const variants = variantsByRuns.get(runs) ?? findVariants(trialsOf(runs));
  variantsByRuns.set(runs, variants);
  return variants;
}

/**
 * What a comparison has a row for: the groups that the user made, or else the variants. A trial in no group stands
 * alone.
 */
export function variantsUnder(catalog: Pick<Catalog, 'runs' | 'groups'>, grouping: Grouping): Variant[] {
  const found = variantsOf(catalog.runs);
  if (!['folder', 'pattern', 'hparam'].includes(grouping.by)) return found;
  const groupOf = new Map(groupRuns(catalog, grouping).flatMap((group) => group.runs.map((run) => [run, group])));
  const trials = found.flatMap((variant) => variant.trials);
  return [...groupBy(trials, (trial) => groupOf.get(trial.runs[0].id) ?? trial)]
    .map(([{ id, name }, own]) => ({ id, name, trials: own }))
    .sort((a, b) => compareNatural(a.name, b.name));
}

/** Findings compare ranks, or groups that the user made. They do not compare seeds, which are meant to differ. */
export const groupingForFindings = (grouping: Grouping): Grouping =>
  grouping.by === 'auto' || grouping.by === 'variants' ? { by: 'ranks' } : grouping;

/**
 * One hyperparameter's values, by run id. Often rank 0 alone logs it, so the others take the value that their job
 * agrees on.
 */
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
  grouping: Exclude<Grouping, { by: 'ranks' | 'auto' | 'variants' }>,
  runs: readonly RunEntry[],
): (run: RunEntry) => string | undefined {
  switch (grouping.by) {
    case 'none':
      return () => undefined;
    case 'folder':
      return (run) => directoryOf(run.name) || run.logdir;
    case 'hparam': {
      const all = [grouping.name, ...(grouping.others ?? [])].map((name) => ({
        name,
        values: hparamByRun(runs, name),
      }));
      return ({ id }) =>
        all.flatMap(({ name, values }) => (values.has(id) ? `${name}=${values.get(id)}` : [])).join(', ') || undefined;
    }
    case 'pattern': {
      const { pattern } = compilePattern(grouping.pattern);
      return (run) =>
        (pattern?.captures(run.name) ?? pattern?.captures(ownNameOf(run)))?.filter(Boolean).join(' ') || undefined;
    }
  }
}
