import type { ReactElement } from 'react';
import type { Comparison } from '../../analysis/experiments/comparison';
import { isHigherBetter, isLowerBetter } from '../../model/tag-meaning';
import { selectScalarTags } from '../../store/selectors/sections';
import { useStore } from '../../store/store';
import type { ComparisonChoice } from '../../store/view/view';
import { Check, Select } from '../controls/fields';

interface ComparisonFieldsProps {
  comparison: Comparison;
  choice: ComparisonChoice;
  set(change: ComparisonChoice): void;
}

export function ComparisonFields({ comparison, choice, set }: ComparisonFieldsProps): ReactElement {
  const tags = useStore(selectScalarTags);
  const { metric = comparison.metric, at = 'last', countsUnfinished = false } = choice;
  const baselines = comparison.variants.map(({ name, trials }) => [trials[0].runs[0].id, name] as const);
  const hasUnfinished = comparison.variants.some(({ outcomes }) => outcomes.some(({ isUnfinished }) => isUnfinished));
  // The best of one metric may be the worst of the next.
  const atFor = (next: string): ComparisonChoice['at'] =>
    at === 'min' && isHigherBetter(next) ? 'max' : at === 'max' && isLowerBetter(next) ? 'min' : choice.at;
  return (
    <>
      <Select
        label="Metric"
        value={metric}
        options={[...tags.keys()].map((tag) => [tag, tag])}
        onChange={(next) => set({ metric: next, at: atFor(next) })}
      />
      <Select
        label="Value"
        value={at}
        options={[
          ['last', 'Last'],
          ['min', isLowerBetter(metric) ? 'Best (least)' : 'Least'],
          ['max', isHigherBetter(metric) ? 'Best (greatest)' : 'Greatest'],
          ['common', 'At a common step'],
        ]}
        onChange={(next) => set({ at: next })}
      />
      {baselines.length > 1 && (
        <Select
          label="Baseline"
          value={baselines[0][0]}
          options={baselines}
          onChange={(baseline) => set({ baseline })}
        />
      )}
      {hasUnfinished && (
        <Check
          label="Count unfinished runs"
          isOn={countsUnfinished}
          onChange={(isOn) => set({ countsUnfinished: isOn || undefined })}
        />
      )}
    </>
  );
}
