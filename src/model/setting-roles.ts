import type { RunEntry } from './catalog';

// Tells which settings do not make two runs different experiments: seeds, and those that only name a run, such as
// `output_dir` or `start_time`.

const SEED = /(^|[^a-z])(seeds?|random[-_]?state|(random|manual|rng)seed|seed[-_](everything|value|id|number))$/i;

const NAMING = [
  '(out(put)?s?|log(s|ging)?|save|run|work|exp(eriment)?|results?|ckpt|checkpoints?|tensorboard|tb|summary|default_?root)_?(dir|directory|path|folder)',
  '(run|job|exp(eriment)?|trial|task_array|array_task)_?(name|id|tag|uuid)',
  'slurm_\\w+|wandb_\\w+|hub_model_id|resume\\w*|master_(addr|port)|(local_|global_|node_)?rank_id|(local|global|node)_rank',
  '(start|launch|creation)_?(time|date)|time_?stamp|created(_at)?|host_?name',
];
/** These name a run only when they stand alone: `rank` does, but `lora/rank` is a real setting. */
const NAMING_ALONE = 'save|load|output|out|id|uuid|date|time|host|pid|port|rank|iteration|consumed_\\w+|curr_iteration';
const NAMES_A_RUN = new RegExp(`(^|[/._])(${NAMING.join('|')})$|^(${NAMING_ALONE})$`, 'i');

/** A date with or without its time, as Hugging Face and PyTorch write it too, or seconds since the epoch. */
export const MOMENT =
  /(?<!\d)(20\d\d[-_./]?[01]\d[-_./]?[0-3]\d([-_T /]{0,2}[0-2]\d[-_:.]?[0-5]\d([-_:.]?[0-5]\d)?)?|1[3-9]\d{8}(\.\d+)?)(?!\d)|[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d(_[^/_]+)?/g;

/** A setting names its run if this many runs each have their own date in it. Two may be versions of a data set. */
const MIN_MOMENTS = 3;

export const isSeed = (name: string): boolean => SEED.test(name);

/** The settings that only name a run: its folder, its time or its job. */
export function namingSettingsOf(runs: readonly Pick<RunEntry, 'hparams' | 'group'>[]): Set<string> {
  // For each setting, the run or job that has each dated value. Null once a value has no date, or two of them share
  // one.
  const moments = new Map<string, Map<string, unknown> | null>();
  for (const run of runs) {
    const owner = run.group?.id ?? run;
    for (const { name, value } of run.hparams) {
      const known = moments.get(name);
      if (known === null) continue;
      const isOwn = typeof value === 'string' && value.search(MOMENT) >= 0 && (known?.get(value) ?? owner) === owner;
      moments.set(name, isOwn ? (known ?? new Map()).set(value, owner) : null);
    }
  }
  return new Set(
    [...moments].flatMap(([name, own]) =>
      NAMES_A_RUN.test(name.replaceAll('-', '_')) || new Set(own?.values()).size >= MIN_MOMENTS ? [name] : [],
    ),
  );
}
