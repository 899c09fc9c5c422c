import type { TagEntry } from './catalog';
import { groupBy } from './multimap';
import { extentsOf, rawTagOf, type Run } from './run';
import { type Meaning, meaningOf, type TagMeaning } from './tag-meaning';

// Chooses the few charts that lead the page, such as the loss, an accuracy and the throughput, by their tags' names.

type Candidate = TagMeaning & { tag: TagEntry };

const MAX_PER_MEANING: Record<Meaning, number> = { reward: 2, loss: 2, score: 3, throughput: 1 };
const MAX_CHARTS = 6;
/** With more runs, training and validation on one chart would be too many lines. */
const MAX_PAIRED_RUNS = 2;
/** Last steps further apart than this count different things, such as batches and epochs. */
const MAX_STEP_RATIO = 3;

/** Whether no run has two different values of the tag. It stops at the first that has. */
export function isConstantIn(runs: readonly Run[], tag: string): boolean {
  return runs.every(({ parts }) => {
    const values = parts.map((part) => {
      const raw = rawTagOf(part, tag);
      return raw === undefined ? NaN : part.file.contents.soleValueOf(raw);
    });
    return !values.includes(undefined) && new Set(values.filter(Number.isFinite)).size === 1;
  });
}

/** The charts that a user came for, in order: one tag each, or a metric on training data and on held-out data. */
export function keyChartsOf(tags: readonly TagEntry[], runsWith: (tag: TagEntry) => Run[]): TagEntry[][] {
  const candidates = tags.flatMap((tag): Candidate[] => {
    const meaning = tag.kind === 'scalar' && !tag.isConstant && !tag.ownAxis && meaningOf(tag.name);
    // How fast an evaluation ran says little about the job.
    return meaning && !(meaning.isHeldOut && meaning.meaning === 'throughput') ? [{ ...meaning, tag }] : [];
  });
  const byMeaning = groupBy(
    candidates.sort((a, b) => a.detail - b.detail),
    ({ meaning }) => meaning,
  );
  const leastDetail = (meaning: Meaning): number => byMeaning.get(meaning)?.[0].detail ?? Infinity;
  const chartsOf = (meaning: Meaning): TagEntry[][] =>
    [...groupBy(byMeaning.get(meaning) ?? [], ({ stem }) => stem).values()]
      // Where there is a `loss`, its terms such as `loss/aux` are left out.
      .filter(([{ detail }]) => detail < leastDetail(meaning) + 1)
      .slice(0, MAX_PER_MEANING[meaning])
      .flatMap((family) => {
        const sides = [false, true].flatMap((side) => family.find(({ isHeldOut }) => isHeldOut === side)?.tag ?? []);

        if (sides.length === 2 && canShare(sides, runsWith)) return [sides];
        // Held-out data leads, unless fewer runs have it.
        return sides
          .reverse()
          .sort((a, b) => runsWith(b).length - runsWith(a).length)
          .map((tag) => [tag]);
      });
  // In reinforcement learning the reward is the result, and the losses are means to it.
  const order: Meaning[] =
    leastDetail('reward') <= leastDetail('loss') ? ['reward', 'score', 'loss'] : ['loss', 'score', 'reward'];
  const throughput = chartsOf('throughput');
  return [...order.flatMap(chartsOf).slice(0, MAX_CHARTS - throughput.length), ...throughput];
}

/** Whether a training metric and its held-out twin read well on one chart. */
function canShare(pair: readonly TagEntry[], runsWith: (tag: TagEntry) => Run[]): boolean {
  if (pair.some(({ mainTag }) => mainTag !== undefined) || new Set(pair.flatMap(runsWith)).size > MAX_PAIRED_RUNS)
    return false;
  const ends = pair.map((tag) =>
    Math.max(...runsWith(tag).flatMap((run) => extentsOf(run, 'scalar', tag.name).map(({ last }) => last.step))),
  );
  return Math.max(...ends) <= MAX_STEP_RATIO * (Math.min(...ends) + 1);
}
