import { groupBy } from '../../model/multimap';
import type { Settings } from '../../model/variants';

// Finds the runs that stopped early, such as one that crashed at step 300 while its siblings reached 1,000.

/** A run that did less than this share of what the others did stopped well short. */
const LEAST_SHARE = 0.75;
const PLAN = /(^|\/)(max_steps|train_iters|total_timesteps|(num_|total_)?train(ing)?_steps|total_steps|max_iters?)$/i;
/** A run with a larger batch or fewer epochs takes fewer steps, and is done all the same. */
const SETS_LENGTH =
  /(max|num|total|train|n)\w*(steps|iter)|^(steps|iters|iterations)$|epochs|batch|^bs$|accum|world_size|devices|num_nodes|env(_id|_name)?$/i;

interface Reached {
  /** NaN where the log does not tell. */
  lastStep: number;
  settings: Settings;
}

/** The usual last step. More runs crash than are let run longer, so this is the upper quartile and not the median. */
function usualOf(all: readonly Reached[]): number {
  const steps = all.map(({ lastStep }) => lastStep).filter(Number.isFinite);
  return steps.sort((a, b) => a - b)[Math.round(0.75 * (steps.length - 1))] ?? 0;
}

/** A run is measured against those whose settings give the same length, and need never pass its own `max_steps`. */
export function unfinishedAmong<Run extends Reached>(all: readonly Run[]): Set<Run> {
  const ofAll = usualOf(all);
  const lengthOf = ({ settings }: Run): string =>
    JSON.stringify([...settings].filter(([name]) => SETS_LENGTH.test(name)).sort());
  return new Set(
    [...groupBy(all, lengthOf).values()].flatMap((alike) => {
      const [, plan] = [...alike[0].settings].find(([name, value]) => PLAN.test(name) && Number(value) > 0) ?? [];
      const ofAlike = alike.length > 1 ? usualOf(alike) : ofAll;
      const due = plan === undefined ? ofAlike : Math.min(Number(plan), Math.max(ofAlike, ofAll));
      return alike.filter(({ lastStep }) => lastStep < LEAST_SHARE * due);
    }),
  );
}
