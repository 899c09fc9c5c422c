import type { RunEntry } from '../../model/catalog';
import { isLowerBetter, resultMeaningOf } from '../../model/tag-meaning';
import { PLACEHOLDER, type ScalarChoice } from './run-columns';

/** A writer that declares more, as Ray Tune does, declares every tag. */
const MAX_DECLARED = 8;
const MAX_GUESSED = 3;

/**
 * How good a column a tag makes. Results beat other tags. Held-out data and means add to that, and nesting takes away.
 */
function meritOf(tag: string): number {
  const meaning = resultMeaningOf(tag);
  if (!meaning || meaning.meaning === 'throughput') return 0;
  return 100 + 10 * Number(meaning.isHeldOut) + Number(/mean/i.test(tag)) / 2 - tag.split('/').length;
}

/**
 * The metrics that were declared with the hyperparameters; with none but the placeholder, tags that look like results.
 */
export function defaultScalars(runs: readonly RunEntry[], scalarTags: readonly string[]): ScalarChoice[] {
  const declared = new Set(runs.flatMap(({ metrics }) => metrics));
  const real = scalarTags.filter((tag) => tag !== PLACEHOLDER.tag);
  const named = real.filter((tag) => declared.has(tag));
  const tags = (named.length > 0 ? named : real)
    .map((tag) => ({ tag, merit: meritOf(tag) }))
    .sort((a, b) => b.merit - a.merit)
    .filter(({ merit }, _, [first]) => named.length > 0 || merit > 0 || first.merit === 0)
    .slice(0, named.length > 0 && named.length <= MAX_DECLARED ? MAX_DECLARED : MAX_GUESSED)
    .map(({ tag }) => tag);
  // Its column is dropped if it proves to hold nothing but the placeholder.
  if (real.length < scalarTags.length) tags.push(PLACEHOLDER.tag);
  return tags.map((tag) => ({ tag, statistic: 'last' }));
}

/** The metric to compare variants by until the user chooses. A held-out loss is preferred: it is finer than a score. */
export function likeliestMetric(runs: readonly RunEntry[], scalarTags: readonly string[]): string | undefined {
  const tags = defaultScalars(runs, scalarTags).map(({ tag }) => tag);
  return tags.find((tag) => resultMeaningOf(tag)?.isHeldOut && isLowerBetter(tag)) ?? tags.at(0);
}
