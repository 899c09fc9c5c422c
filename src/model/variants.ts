import type { HparamValue } from '../format/decode/summary';
import { type RunEntry, stagesOf } from './catalog';
import { groupBy } from './multimap';
import { compareNatural } from './natural-order';
import { idAt, partsOfId } from './run-id';
import { isSeed, namingSettingsOf } from './setting-roles';
import { mayHoldSeed, nameParts, withoutSeeds } from './trial-names';

// Groups trials into variants: those that differ only in their seed. It takes both settings and names. Equal settings
// are not enough, since a change to the code shows only in the folder's name. Nor is a name enough, since every
// Lightning run is called `version_N`.

export type Settings = ReadonlyMap<string, HparamValue>;

/** One training: a run, or the ranks of a job. */
export interface Trial {
  id: string;
  name: string;
  /** The lowest rank first. */
  runs: RunEntry[];
  /** Without its seeds, and without settings that only name it, such as `output_dir`. */
  settings: Settings;
  seed: string | undefined;
  /** Its name without its seed, its time and its version. */
  stem: string;
}

export interface Variant {
  id: string;
  name: string;
  trials: Trial[];
}

const MAX_SETTINGS_IN_NAME = 3;

function seedSettingsOf(runs: readonly RunEntry[]): Set<string> {
  const names = new Set<string>();
  for (const { hparams } of runs) for (const { name } of hparams) names.add(name);
  return new Set([...names].filter(isSeed));
}

/** A quick test, so that most large logdirs need no search for variants each time the catalog changes. */
export function mayHaveSeeds(runs: readonly RunEntry[]): boolean {
  return runs.some(({ name }) => mayHoldSeed(name)) || seedSettingsOf(runs).size > 0;
}

export function trialsOf(runs: readonly RunEntry[]): Trial[] {
  const [naming, seeding] = [namingSettingsOf(runs), seedSettingsOf(runs)];
  const members = [...groupBy(runs, (run) => run.group?.id ?? run).values()].map((own) =>
    own.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)),
  );
  const names = nameParts(members.map(([first]) => folderOf(first)));
  return members.map((own, at) => {
    const { id, name } = own[0].group ?? own[0];
    const all = new Map(own.toReversed().flatMap(({ hparams }) => hparams.map(({ name, value }) => [name, value])));
    const seeds = [...all].filter(([key, value]) => seeding.has(key) && !/^(null|None)$/.test(String(value)));
    const settings = new Map([...all].filter(([key]) => !seeding.has(key) && !naming.has(key)));
    const seed = [...seeds.map(([, value]) => value), ...names[at].seeds].join() || undefined;
    return { id, name, runs: own, settings, seed, stem: names[at].stem };
  });
}

/** The name that a trial is known by: its first folder if it was resumed, and without the part that names a rank. */
function folderOf(run: RunEntry): string {
  const [{ name }] = stagesOf(run);
  if (!run.group) return name;
  const [parts, pattern] = [name.split('/'), run.group.name.split('/')];
  return parts.filter((_, at) => (at === 0 && parts.length === 1) || !pattern[at]?.includes('*')).join('/');
}

/** Takes the seed out of a text, so that labels such as `wide_seed1` and `wide_seed2` compare as equal. */
export const comparable = (value: HparamValue | undefined): HparamValue | undefined =>
  typeof value === 'string' ? withoutSeeds(value) : value;

function signatureOf({ settings }: Trial): string {
  const names = [...settings.keys()].sort();
  return names.length > 0 ? JSON.stringify([names, names.map((name) => comparable(settings.get(name)))]) : '';
}

const seedCount = (trials: readonly Trial[]): number => new Set(trials.flatMap(({ seed }) => seed ?? [])).size;

/** Every trial is in exactly one. */
export function findVariants(trials: readonly Trial[]): Variant[] {
  const bySettings = groupBy(trials, signatureOf);
  const found = [...bySettings].flatMap(([signature, same]) => (signature ? splitByName(same, true) : []));
  // `add_hparams` writes at the end, so a seed that crashed or still runs has only its name.
  const byStem = groupBy(found, ([first]) => first.stem);
  const rest = (bySettings.get('') ?? []).filter((trial) => {
    const [only, other] = byStem.get(trial.stem) ?? [];
    return !(only?.[0].seed !== undefined && !other && trial.seed !== undefined && only.push(trial));
  });
  return named([...found, ...splitByName(rest, false)]).sort((a, b) => compareNatural(a.name, b.name));
}

/**
 * Splits trials with equal settings by their stems, unless each has its own seed and an unrelated name. Trials that do
 * not differ in their seeds may be anything, so each stands alone.
 */
function splitByName(same: Trial[], haveSettings: boolean): Trial[][] {
  const byStem = [...groupBy(same, ({ stem }) => stem).values()];
  const haveArbitraryNames = haveSettings && byStem.length === same.length && seedCount(same) === same.length;
  return (haveArbitraryNames ? [same] : byStem).flatMap((own) =>
    seedCount(own) > 1 ? [own] : own.map((one) => [one]),
  );
}

/** The settings that are equal in all trials. A trial with no settings at all is passed over. */
export function sharedSettingsOf(trials: readonly Trial[]): Settings {
  const [first, ...others] = trials.map(({ settings }) => settings).filter(({ size }) => size > 0);
  const isShared = ([name, value]: [string, HparamValue]): boolean =>
    others.every((other) => Object.is(comparable(other.get(name)), comparable(value)));
  return new Map([...(first ?? [])].filter(isShared));
}

/**
 * Names each variant by its stem and the settings that tell it from others with that stem, or else by its first run.
 */
function named(all: Trial[][]): Variant[] {
  const stemOf = ([first, ...others]: Trial[]): string =>
    others.every(({ stem }) => stem === first.stem) ? first.stem : '';
  const wanted = [...groupBy(all, stemOf)].flatMap(([stem, alike]) => {
    const settings = alike.map(sharedSettingsOf);
    const telling = [...new Set(settings.flatMap((own) => [...own.keys()]))]
      .filter((name) => settings.some((own) => !Object.is(own.get(name), settings[0].get(name))))
      .sort(compareNatural);
    return alike.map((trials, at) => {
      const words = telling.flatMap((name) => (settings[at].has(name) ? `${name}=${settings[at].get(name)}` : []));
      const name = [stem, words.slice(0, MAX_SETTINGS_IN_NAME).join(', ')].filter(Boolean).join(' ');
      const isLone = trials.length === 1 && (trials[0].seed === undefined || !name);
      return { trials, name: isLone ? trials[0].name : name || (all.length === 1 ? 'All seeds' : '') };
    });
  });
  const byName = groupBy(wanted, ({ name }) => name);
  return wanted.map(({ trials, name: own }) => {
    const [first] = trials;
    const name = own && byName.get(own)?.length === 1 ? own : first.name + (trials.length > 1 ? ' and its seeds' : '');
    const prefix = `${first.runs[0].logdir}/`;
    const path = name.startsWith(prefix) ? name.slice(prefix.length) : name;
    return { id: idAt(partsOfId(first.id)?.place ?? 0, `${path}/~`), name, trials };
  });
}
