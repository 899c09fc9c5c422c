import { useMemo } from 'react';
import { type Comparison, compareVariants } from '../../analysis/experiments/comparison';
import { likeliestMetric } from '../../analysis/experiments/default-scalars';
import { type Grouping, variantsUnder } from '../../model/grouping';
import type { Trial, Variant } from '../../model/variants';
import { ask } from '../../store/connection';
import { runsPassing, selectLabelOf } from '../../store/selectors/runs';
import { selectScalarTags } from '../../store/selectors/sections';
import { useStore } from '../../store/store';
import type { ComparisonChoice } from '../../store/view/view';
import { useQuery } from '../hooks/use-query';

/** A variant with only the trials that pass the run filter. */
export interface ListedVariant extends Variant {
  unfiltered: Trial[];
}

/** Variants are found among all runs, so that a filter does not rename them. */
export function useVariants(runFilter: string, grouping: Grouping): ListedVariant[] {
  const [runs, groups] = [useStore(({ catalog }) => catalog.runs), useStore(({ catalog }) => catalog.groups)];
  const labelOf = useStore(selectLabelOf);
  return useMemo(() => {
    const listed = new Set(runsPassing(runs, runFilter, labelOf));
    return variantsUnder({ runs, groups }, grouping)
      .map((variant) => ({
        ...variant,
        name: variant.name === variant.trials[0].name ? labelOf(variant.trials[0].id) : variant.name,
        trials: variant.trials.filter((trial) => trial.runs.some((run) => listed.has(run))),
        unfiltered: variant.trials,
      }))
      .filter(({ trials }) => trials.length > 0);
  }, [runs, groups, grouping, runFilter, labelOf]);
}

/** Undefined until the engine has answered, and where there is no scalar. */
export function useComparison(variants: ListedVariant[], choice: ComparisonChoice): Comparison | undefined {
  const [runs, scalarTags] = [useStore(({ catalog }) => catalog.runs), useStore(selectScalarTags)];
  const likeliest = useMemo(() => likeliestMetric(runs, [...scalarTags.keys()]), [runs, scalarTags]);
  const { metric = likeliest, at = 'last', countsUnfinished } = choice;
  // The view names the baseline by one of its runs, which the filter may hide.
  const holdsBaseline = ({ runs }: Trial): boolean => runs.some(({ id }) => id === choice.baseline);
  const baseline = variants.find(({ unfiltered }) => unfiltered.some(holdsBaseline))?.trials[0].runs[0].id;
  const members = useMemo(() => variants.map(({ name, trials }) => [name, trials.map(({ id }) => id)]), [variants]);
  const { reply, error } = useQuery(
    metric === undefined ? undefined : { members, options: { metric, at, baseline, countsUnfinished } },
    ({ options }, signal) => compareVariants(variants, options, (query) => ask('runSummaries', query, signal)),
  );
  if (error) throw new Error(error);
  return reply;
}
