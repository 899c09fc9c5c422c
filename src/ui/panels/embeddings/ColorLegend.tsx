import type { ReactElement } from 'react';
import { type Legend, RAMP_END, UNCOLORED } from '../../../analysis/embeddings/coloring';
import { formatCount, formatNumber } from '../../../analysis/format-number';
import { useTheme } from '../../../store/theme';
import { colorsOfCodes } from './point-colors';

interface ColorLegendProps {
  legend: Legend;
  only: string | undefined;
  onOnly(name: string | undefined): void;
}

/** A click on a class fades the others. */
export function ColorLegend({ legend, only, onOnly }: ColorLegendProps): ReactElement {
  const colors = colorsOfCodes(legend, '', useTheme());
  const dot = (code: number): ReactElement => <span className="point-dot" style={{ color: colors[code] }} />;
  const uncolored = [
    legend.kind === 'classes' && legend.others > 0 && `${formatCount(legend.others)} with a rarer value`,
    legend.missing > 0 && `${formatCount(legend.missing)} without a value`,
  ].filter(Boolean);
  const ramp = [0, 0.25, 0.5, 0.75, 1].map((share) => colors[Math.round(share * RAMP_END)]);
  return (
    <ul className="legend point-legend" aria-label="Legend">
      {uncolored.length > 0 && (
        <li>
          {dot(UNCOLORED)}
          {uncolored.join(', ')}
        </li>
      )}
      {legend.kind === 'numbers' ? (
        <li>
          {formatNumber(legend.low)}{' '}
          <span className="ramp" style={{ background: `linear-gradient(90deg, ${ramp.join()})` }} />{' '}
          {formatNumber(legend.high)}
        </li>
      ) : (
        legend.classes.map(({ name, count }, code) => (
          <li key={name}>
            <button
              type="button"
              className="legend-name"
              aria-pressed={name === only}
              title={`${name}: ${formatCount(count)}`}
              onClick={() => onOnly(name === only ? undefined : name)}
            >
              {dot(code)}
              <span className="clip">{name}</span>
            </button>
          </li>
        ))
      )}
    </ul>
  );
}
