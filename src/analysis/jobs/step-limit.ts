import type { Hparam } from '../../model/hparams';

const STEPS =
  /^((max|total|num|n)_)*(train(ing)?_(steps|iters|iterations)|(?<=(max|total)_)(steps|iters|iterations|updates?|timesteps))$/;
/** torchtitan's. A bare `steps` or `num_steps` is as often the length of a rollout. */
const TRAINING_STEPS = /(^|[./])train(ing|er)?[./](num_)?steps$/;
const EPOCHS = /^((max|total|num|n)_)?(train(ing)?_)?epochs$/;
/** A limit under such a prefix, as in `scheduler.max_steps`, is not the limit of the job. */
const OTHER_SCOPE = /(env|eval|val|test|schedul|warmup|optim|profil)[^./]*[./]/;

/** The step at which the job is to end, by well-known settings. `stepsPerEpoch` is NaN where the log does not tell. */
export function stepLimitOf(hparams: readonly Hparam[], stepsPerEpoch: number): number | undefined {
  const valueOf = (isLimit: (last: string, whole: string) => boolean): number | undefined =>
    hparams
      .filter(({ name, value }) => {
        const whole = name
          .replace(/([a-z])([A-Z])/g, '$1_$2')
          .toLowerCase()
          .replaceAll('-', '_');
        return typeof value !== 'boolean' && !OTHER_SCOPE.test(whole) && isLimit(whole.replace(/^.*[./]/, ''), whole);
      })
      .map(({ value }) => Number(value))
      .find((value) => value > 0 && value < Infinity);
  const steps = valueOf((last, whole) => STEPS.test(last) || TRAINING_STEPS.test(whole));
  return steps ?? (Math.round((valueOf((last) => EPOCHS.test(last)) ?? NaN) * stepsPerEpoch) || undefined);
}
