import type { ReactNode } from 'react';
import { plural } from '../../../analysis/format-number';
import type { ChartReply } from '../../../protocol/charts';
import { seriesName } from '../../../store/selectors/panels';
import { replaceFormula, setPageSettings, setPanelSettings } from '../../../store/view/view-actions';

import type { PanelProps } from '../panel-kind';

export type Rewrite = (from: string, to: string) => void;

/**
 * Links under a chart that apply only to its data: undo an automatic log axis, hide earlier attempts, mend a formula.
 */
export function ChartOffers({
  panel: { id, series },
  settings: { onlyLastAttempt },
  reply: { earlierAttempts, rewrites, choseLogY },
  onRewrite = (from, to) => replaceFormula(id, from, to),
}: Pick<PanelProps, 'panel' | 'settings'> & { reply: ChartReply; onRewrite?: Rewrite }): ReactNode {
  const [rewrite] = rewrites.filter((each) => each.series < series.length);
  const hasAttempts = earlierAttempts > 0;
  if (!rewrite && !hasAttempts && !choseLogY) return null;
  return (
    <div className="chart-offers row wrap small">
      {choseLogY && (
        <>
          <span className="muted">Log y, because of a tall peak.</span>
          <button type="button" className="link" onClick={() => setPanelSettings(id, { choosesLogY: false })}>
            Use linear
          </button>
        </>
      )}
      {hasAttempts && (
        <>
          <span className="muted">
            {onlyLastAttempt ? 'Hidden: ' : 'The job started over. Drawn pale: '}
            {plural(earlierAttempts, 'earlier attempt')}.
          </span>
          <button
            type="button"
            className="link"
            onClick={() => setPageSettings({ onlyLastAttempt: !onlyLastAttempt || undefined })}
          >
            {onlyLastAttempt ? 'Show all attempts' : 'Show only the last'}
          </button>
        </>
      )}
      {rewrite && (
        <button
          type="button"
          className="link"
          title={rewrite.formula}
          onClick={() => onRewrite(seriesName(series[rewrite.series]), rewrite.formula)}
        >
          Use the last value at or before each step
        </button>
      )}
    </div>
  );
}
