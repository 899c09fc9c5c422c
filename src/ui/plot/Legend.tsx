import type { ReactElement } from 'react';
import { formatCount } from '../../analysis/format-number';
import { differingParts } from '../../model/differing-parts';
import { type Highlight, highlighting } from '../../store/hover';
import { isolateRuns } from '../../store/view/view-actions';
import { PathText, Swatch } from '../controls/labels';
import type { LegendEntry } from './figure-source';
import { CHARACTER_WIDTH, type Scene } from './scene';

export interface LegendItem extends LegendEntry {
  /** The run, group or tag that it stands for, which hovering over it highlights. */
  stands: Highlight;
  /** Words before the label, which stay where a long label is cut. */
  prefix?: string;
  /** Words after the label, which stay too. */
  suffix?: string;
  /** The line's value, in a box `characters` wide. `aside` is a second figure, such as the best value. */
  value?: { text: string; characters: number; aside?: string };
}

export interface SceneWithLegend {
  scene: Scene;
  legend: LegendItem[];
}

/** Such a name gets a colon, or it would read as the first of two values. */
const ENDS_IN_NUMBER = /(^|[\s…])[-+]?\d[\d.e-]*$/;
/** The pixels that an entry takes besides its text. */
const ENTRY_CHROME = 32;
const MAX_LABEL_WIDTH = 200;
const ROWS = 2;
/** Where several runs have names longer than this, they lose the words that they share. */
const WHOLE_LENGTH = 16;
const MAX_SHORTENED = 200;

/** As many entries as fit in two rows. A click on a run shows only that run. */
export function Legend({ items, width }: { items: readonly LegendItem[]; width: number }): ReactElement {
  const runs = items.flatMap(({ label, stands }) => (stands.run === undefined ? [] : label));
  const isCrowded =
    runs.length > ROWS && runs.length <= MAX_SHORTENED && runs.some(({ length }) => length > WHOLE_LENGTH);
  const shortOf = differingParts(isCrowded ? runs : []);
  let [row, used] = [0, 0];
  const shown = items.filter(({ label, prefix = '', suffix = '', value }) => {
    const numbers = value ? value.characters + (value.aside?.length ?? 0) : 0;
    const own =
      ENTRY_CHROME +
      Math.min(MAX_LABEL_WIDTH, (prefix + (shortOf.get(label) ?? label) + suffix).length * CHARACTER_WIDTH) +
      numbers * CHARACTER_WIDTH;
    if (used > 0 && used + own > width - (row === ROWS - 1 ? 70 : 0)) [row, used] = [row + 1, 0];
    used += own;
    return row < ROWS;
  });
  return (
    <ul className="legend" aria-label="Legend">
      {shown.map(({ label, color, dash, stands, prefix, suffix, value }, index) => {
        const { run } = stands;
        const content = (
          <>
            {color !== 'none' && <Swatch color={color} dash={dash} />}
            {prefix && <span className="legend-prefix">{prefix} </span>}
            <PathText text={label} short={shortOf.get(label)} />
            {suffix && <span className="legend-suffix"> {suffix}</span>}
          </>
        );
        return (
          <li key={index} className={value && 'valued'} {...highlighting(stands)}>
            {run === undefined ? (
              <span className="legend-name">{content}</span>
            ) : (
              <button type="button" className="legend-name" tabIndex={-1} onClick={() => isolateRuns([run])}>
                {content}
              </button>
            )}
            {value && ENDS_IN_NUMBER.test(shortOf.get(label) ?? label) && <span className="legend-colon">:</span>}
            {value && (
              <span
                className="legend-value"
                style={{ width: `${value.characters}ch` }}
                title="The last value in view, or the one at the cursor"
              >
                {' '}
                {value.text}
              </span>
            )}
            {value?.aside && <span className="legend-prefix"> {value.aside}</span>}
          </li>
        );
      })}
      {shown.length < items.length && <li>+{formatCount(items.length - shown.length)} more</li>}
    </ul>
  );
}
