import { groupBy } from './multimap';
import { MOMENT } from './setting-roles';

// Finds the seed in a run's name: `wide/seed_2/version_0` has the seed 2, and the stem `wide`.

const SEED = /(?<![a-z])(?:seed|rep|repeat|replicate)[-_= ]?(\d+)(?![\d.])|(?<![a-z\d])s(\d+)(?![a-z\d.])/gi;
/** CleanRL names a run `ENV__SCRIPT__SEED__TIME`. */
const CLEANRL_SEED = /__(\d+)(?=__\d{10}(\/|$))/;
/** A number as in `run_3` may count anything. It is taken for a seed only if several experiments each have several. */
const COUNTER = /(?<![a-z])(?:run|trial)[-_]?(\d+)(?=\/|$)|(?<=\/)(\d{1,4})(?=\/|$)/gi;
const BOOKKEEPING = /(?<=^|\/)(version_\d+|lightning_logs)(?=\/|$)|(?<![a-z])(slurm|job)(_?id)?[-_=]?\d{3,}/gi;

export interface NameParts {
  stem: string;
  seeds: string[];
}

export const withoutSeeds = (text: string): string => text.replace(SEED, '');

export const mayHoldSeed = (name: string): boolean =>
  [SEED, CLEANRL_SEED, COUNTER].some((pattern) => name.search(pattern) >= 0);

/** Takes each run's name apart into its seeds, and what is left without them, its time, its version and its job. */
export function nameParts(names: readonly string[]): NameParts[] {
  const plain = names.map((name) => take(take({ stem: name, seeds: [] }, CLEANRL_SEED), SEED));
  const counted = plain.map((parts) => tidy(parts.seeds.length > 0 ? parts : take(parts, COUNTER)));
  const repeated = [...groupBy(counted, ({ stem, seeds }) => seeds.length > 0 && stem)].filter(
    ([stem, own]) => stem && own.length > 1,
  );
  return repeated.length > 1 ? counted : plain.map(tidy);
}

function take({ stem, seeds }: NameParts, pattern: RegExp): NameParts {
  const found = [...seeds];
  const rest = stem.replace(pattern, (_, first?: string, second?: string) => (found.push(first ?? second ?? ''), ''));
  return { stem: rest, seeds: found };
}

function tidy({ stem, seeds }: NameParts): NameParts {
  const folders = stem.replace(MOMENT, '').replace(BOOKKEEPING, '').split('/');
  const trimmed = folders.map((folder) => folder.replace(/^[-_,. ]+|[-_,. ]+$/g, '').replace(/([-_,])[-_,]+/g, '$1'));
  return { stem: trimmed.filter(Boolean).join('/'), seeds };
}
