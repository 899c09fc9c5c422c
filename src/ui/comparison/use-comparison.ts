import { useMemo } from 'react';
import { type Comparison, compareVariants } from '../../analysis/experiments/comparison';
import { likeliestMetric } from '../../analysis/experiments/default-scalars';
import { type Grouping, variantsUnder } from '../../model/grouping';
import type { Variant } from '../../model/variants';
import { ask } from '../../store/connection';
import { runsPassing, selectLabelOf } from '../../store/selectors/runs';
import { selectScalarTags } from '../../store/selectors/sections';
import { useStore } from '../../store/store';
import type { ComparisonChoice } from '../../store/view/view';
import { useQuery } from '../hooks/use-query';

/** Variants are found among all runs, so that a filter does not rename them. */
export function useVariants(runFilter: string, grouping: Grouping): Variant[] {
  const [runs, groups] = [useStore(({ catalog }) => catalog.runs), useStore(({ catalog }) => catalog.groups)];
  const labelOf = useStore(selectLabelOf);
  return useMemo(() => {
    const listed = new Set(runsPassing(runs, runFilter, labelOf));
    return variantsUnder({ runs, groups }, grouping)
      .map((variant) => ({
        ...variant,
        name: variant.name === variant.trials[0].name ? labelOf(variant.trials[0].id) : variant.name,
        trials: variant.trials.filter((trial) => trial.runs.some((run) => listed.has(run))),
      }))
      .filter(({ trials }) => trials.length > 0);
  }, [runs, groups, grouping, runFilter, labelOf]);
}

/** Undefined until the engine has answered, and where there is no scalar. */
export function useComparison(variants: Variant[], choice: ComparisonChoice): Comparison | undefined {
  const [runs, scalarTags] = [useStore(({ catalog }) => catalog.runs), useStore(selectScalarTags)];
  const likeliest = useMemo(() => likeliestMetric(runs, [...scalarTags.keys()]), [runs, scalarTags]);
  const { metric = likeliest, at = 'last', baseline, countsUnfinished } = choice;
  const members = useMemo(() => variants.map(({ name, trials }) => [name, trials.map(({ id }) => id)]), [variants]);
  const { reply, error } = useQuery(
    metric === undefined ? undefined : { members, options: { metric, at, baseline, countsUnfinished } },
    ({ options }, signal) => compareVariants(variants, options, (query) => ask('runSummaries', query, signal)),
  );
  if (error) throw new Error(error);
  return reply;
}
