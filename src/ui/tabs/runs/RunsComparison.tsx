import type { ReactNode } from 'react';
import type { Variant } from '../../../model/variants';
import { updateView, useStore } from '../../../store/store';
import { ComparisonFields } from '../../comparison/ComparisonFields';
import { ComparisonTable, CopyTable } from '../../comparison/ComparisonTable';
import { useComparison } from '../../comparison/use-comparison';

export function RunsComparison({ variants }: { variants: Variant[] }): ReactNode {
  const choice = useStore(({ view }) => view.comparison);
  const comparison = useComparison(variants, choice);
  if (!comparison) return null;
  return (
    <section className="comparison" aria-label="Comparison">
      <div className="row wrap">
        <ComparisonFields
          comparison={comparison}
          choice={choice}
          set={(change) => updateView({ comparison: { ...choice, ...change } })}
        />
        <div className="row toolbar-end">
          <CopyTable comparison={comparison} />
        </div>
      </div>
      <ComparisonTable comparison={comparison} />
    </section>
  );
}
