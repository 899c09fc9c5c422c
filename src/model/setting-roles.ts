import type { RunEntry } from './catalog';

// What a setting is for, by its name. Only a setting without one of these roles makes two runs different experiments.

const SEED = /(^|[^a-z])(seeds?|random[-_]?state|(random|manual|rng)seed|seed[-_](everything|value|id|number))$/i;

const NAMING = [
  '(out(put)?s?|log(s|ging)?|save|run|work|exp(eriment)?|results?|ckpt|checkpoints?|tensorboard|tb|summary|default_?root)_?(dir|directory|path|folder)',
  '(run|job|exp(eriment)?|trial|task_array|array_task)_?(name|id|tag|uuid)',
  'slurm_\\w+|wandb_\\w+|hub_model_id|resume\\w*|master_(addr|port)|(local_|global_|node_)?rank_id|(local|global|node)_rank',
  '(start|launch|creation)_?(time|date)|time_?stamp|created(_at)?|host_?name',
];
/** Inside a longer name these are settings in earnest, as `lora/rank` is. */
const NAMING_ALONE = 'save|load|output|out|id|uuid|date|time|host|pid|port|rank|iteration|consumed_\\w+|curr_iteration';
const NAMES_A_RUN = new RegExp(`(^|[/._])(${NAMING.join('|')})$|^(${NAMING_ALONE})$`, 'i');

/** A date with or without its time, as Hugging Face and PyTorch write it too, or seconds since the epoch. */
export const MOMENT =
  /(?<!\d)(20\d\d[-_./]?[01]\d[-_./]?[0-3]\d([-_T /]{0,2}[0-2]\d[-_:.]?[0-5]\d([-_:.]?[0-5]\d)?)?|1[3-9]\d{8}(\.\d+)?)(?!\d)|[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d(_[^/_]+)?/g;

export const isSeed = (name: string): boolean => SEED.test(name);

/** The settings that only name a run: its folder, its time or its job. */
export function namingSettingsOf(runs: readonly Pick<RunEntry, 'hparams' | 'group'>[]): Set<string> {
  // By name, a value per run or job.
  const values = new Map<string, Map<unknown, unknown>>();
  for (const run of runs)
    for (const { name, value } of run.hparams)
      values.set(name, (values.get(name) ?? new Map()).set(run.group?.id ?? run, value));
  const areMoments = (own: unknown[]): boolean =>
    own.length > 2 &&
    own.every((value) => typeof value === 'string' && value.search(MOMENT) >= 0) &&
    new Set(own).size === own.length;
  return new Set(
    [...values].flatMap(([name, own]) =>
      NAMES_A_RUN.test(name.replaceAll('-', '_')) || areMoments([...own.values()]) ? [name] : [],
    ),
  );
}
