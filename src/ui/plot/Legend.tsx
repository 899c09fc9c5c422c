import type { ReactElement } from 'react';
import { formatCount } from '../../analysis/format-number';
import { type Highlight, highlighting } from '../../store/hover';
import { isolateRuns } from '../../store/view/view-actions';
import { PathText, Swatch } from '../controls/labels';
import type { LegendEntry } from './figure-source';
import { CHARACTER_WIDTH } from './scene';

export interface LegendItem extends LegendEntry {
  stands: Highlight;
  /** Words before the label, which stay where a long label is cut. */
  prefix?: string;
  /** And after it. */
  suffix?: string;
}

const ENTRY_CHROME = 32;
const MAX_LABEL_WIDTH = 200;
const ROWS = 2;

/** As many entries as fit in two rows. A click on a run shows only that run. */
export function Legend({ items, width }: { items: readonly LegendItem[]; width: number }): ReactElement {
  let [row, used] = [0, 0];
  const shown = items.filter(({ label, prefix = '', suffix = '' }) => {
    const own = ENTRY_CHROME + Math.min(MAX_LABEL_WIDTH, (prefix + label + suffix).length * CHARACTER_WIDTH);
    if (used > 0 && used + own > width - (row === ROWS - 1 ? 70 : 0)) [row, used] = [row + 1, 0];
    used += own;
    return row < ROWS;
  });
  return (
    <ul className="legend" aria-label="Legend">
      {shown.map(({ label, color, dash, stands, prefix, suffix }, index) => {
        const { run } = stands;
        const content = (
          <>
            {color !== 'none' && <Swatch color={color} dash={dash} />}
            {prefix && <span className="legend-prefix">{prefix} </span>}
            <PathText text={label} />
            {suffix && <span className="legend-suffix"> {suffix}</span>}
          </>
        );
        return (
          <li key={index} {...highlighting(stands)}>
            {run === undefined ? (
              content
            ) : (
              <button type="button" tabIndex={-1} onClick={() => isolateRuns([run])}>
                {content}
              </button>
            )}
          </li>
        );
      })}
      {shown.length < items.length && <li>+{formatCount(items.length - shown.length)} more</li>}
    </ul>
  );
}
