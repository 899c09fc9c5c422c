import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { updateView, useStore } from '../../../store/store';
import { saveTable } from '../../../store/view/write-up';
import { ComparisonFields } from '../../comparison/ComparisonFields';
import { ComparisonTable, CopyTable } from '../../comparison/ComparisonTable';
import { type ListedVariant, useComparison } from '../../comparison/use-comparison';
import { Button } from '../../controls/Button';
import { revealPanel } from '../../panels/reveal';

export function RunsComparison({ variants }: { variants: ListedVariant[] }): ReactNode {
  const choice = useStore(({ view }) => view.comparison);
  const comparison = useComparison(variants, choice);
  if (!comparison) return null;
  // The guessed metric and baseline are stored too, so that the pinned table does not change as runs arrive.
  const pin = (): void => {
    const { runFilter, grouping } = useStore.getState().view;
    const baseline = comparison.variants.at(0)?.trials[0].runs[0].id;
    const id = saveTable({ ...choice, metric: comparison.metric, baseline, runFilter, grouping });
    updateView({ tab: 'charts', tagFilter: '', kind: 'all' });
    revealPanel(id);
  };
  return (
    <section className="comparison" aria-label="Comparison">
      <div className="row wrap">
        <ComparisonFields
          comparison={comparison}
          choice={choice}
          set={(change) => updateView({ comparison: { ...choice, ...change } })}
        />
        <div className="row toolbar-end">
          <Button look="quiet" icon={Pin} onClick={pin}>
            Add to the dashboard
          </Button>
          <CopyTable comparison={comparison} />
        </div>
      </div>
      <ComparisonTable comparison={comparison} />
    </section>
  );
}
