import type { ReactNode } from 'react';
import { Button } from '../../controls/Button';
import type { ColumnAxis } from './column-axis';
import { setForColumn } from './runs-view';

/** A column has one scale in both plots. */
export function LogSwitch({ axis: { column, canBeLog, isLog } }: { axis: ColumnAxis }): ReactNode {
  return (
    canBeLog && (
      <Button
        look="quiet"
        className="log-switch"
        aria-label={`Log scale for ${column.title}`}
        aria-pressed={isLog}
        onClick={() => setForColumn('isLog', column.id, !isLog)}
      >
        log
      </Button>
    )
  );
}
