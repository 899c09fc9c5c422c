import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PinnedTable } from '../../store/view/view';
import { saveTable } from '../../store/view/write-up';
import { ComparisonFields } from '../comparison/ComparisonFields';
import { ComparisonTable, CopyTable } from '../comparison/ComparisonTable';
import { useComparison, useVariants } from '../comparison/use-comparison';
import { IconButton } from '../controls/Button';
import { Popover } from '../controls/overlays';

export function PinnedComparison({ table }: { table: PinnedTable }): ReactNode {
  const comparison = useComparison(useVariants(table.runFilter, table.grouping), table);
  if (!comparison) return null;
  return (
    <div className="comparison">
      <div className="row pinned-actions">
        <CopyTable comparison={comparison} />
        <Popover label="What is compared" trigger={<IconButton icon={SlidersHorizontal} label="What is compared" />}>
          {() => (
            <ComparisonFields
              comparison={comparison}
              choice={table}
              set={(change) => saveTable({ ...table, ...change })}
            />
          )}
        </Popover>
      </div>
      <ComparisonTable comparison={comparison} />
    </div>
  );
}
