import type { DrawnLine } from '../../../protocol/charts';
import type { ChartLook } from './chart-look';

/** From the back to the front. */
export const LAYERS = ['faint', 'earlier', 'plain', 'center', 'named'] as const;

interface Stroke {
  layer: (typeof LAYERS)[number];
  color: string;
  alpha: number;
  width: number;
  /** Whether to draw it the quick way, as a bar per pixel column: for several points a pixel, or very many lines. */
  isDense: boolean;
  hasDots: boolean;
  hasLabel: boolean;
  /** Written beside it in place of its run's name. */
  ownLabel?: string;
}

/** Points this far apart, in pixels, are each drawn as a dot. */
const DOT_SPACING = 14;
const FEW_LINES = 8;
const MANY_LINES = 24;
const CROWD_OF_LINES = 64;

/** How each line is drawn among the others: the more there are, the thinner and paler. */
export function strokesAmong(
  lines: readonly DrawnLine[],
  look: ChartLook,
  plotWidth: number,
): (line: DrawnLine) => Stroke {
  const main = lines.filter(({ role }) => role === 'line' || role === 'center');
  const hasBand = main.some(({ role }) => role === 'center');
  const hasOthers = main.some(({ run }) => run !== main[0].run);
  const isLit = ({ run }: DrawnLine): boolean => hasOthers && run !== undefined && look.spotlight.includes(run);
  const usualAlpha = main.length > CROWD_OF_LINES ? 0.45 : main.length > FEW_LINES ? 0.8 : 0.95;
  const plainAlpha = hasBand ? 0.6 : main.some(isLit) ? 0.35 : usualAlpha;

  function layerOf(line: DrawnLine): Stroke['layer'] {
    if (line.role === 'earlier' || line.role === 'stray') return 'earlier';
    if (line.role !== 'line') return line.role === 'center' ? 'center' : 'faint';
    return isLit(line) || (hasOthers && look.isBlamed(line)) ? 'named' : 'plain';
  }

  const attempts = lines.filter(({ role }) => role === 'earlier');
  const isLastAttempt = ({ role, run, series }: DrawnLine): boolean =>
    role === 'line' && attempts.some((each) => each.run === run && each.series === series);
  const namesAttempts = attempts.length + main.length <= FEW_LINES;
  const named = new Set(main.filter((line) => layerOf(line) === 'named').map(({ run }) => run));
  return (line) => {
    const { role, run, count } = line;
    const layer = layerOf(line);
    const crowd = run === undefined || layer === 'named' ? undefined : look.crowdOf(run);
    const alpha = {
      faint: role === 'raw' ? 0.2 * usualAlpha : 0.28,
      earlier: role === 'stray' ? plainAlpha : 0.5 * plainAlpha,
      plain: plainAlpha,
      center: 1,
      named: 1,
    }[layer];
    const isDense = count > plotWidth * (main.length > CROWD_OF_LINES ? 0.3 : 1.5);
    // Where colour is the tag, only its width and its label tell a rank from its band's centre.
    const sharesBandColor = hasBand && look.isHueTag && role === 'line';
    const isThin = layer === 'faint' || isDense || sharesBandColor || (layer === 'plain' && main.length > MANY_LINES);
    const isBold = role === 'center' || (main.length <= MANY_LINES && isLastAttempt(line));
    const sparseWidth = isBold ? 2.2 : role === 'earlier' ? 1.2 : 1.6;
    return {
      layer,
      isDense,
      color: crowd?.color ?? look.colorOf(line),
      alpha: crowd ? 0.65 * alpha : alpha,
      width: isThin ? 1 : count > plotWidth / 2 && !isBold ? 1.2 : sparseWidth,
      hasDots: role !== 'raw' && count * DOT_SPACING <= plotWidth && main.length <= MANY_LINES,
      ownLabel: namesAttempts && (role === 'earlier' || isLastAttempt(line)) ? line.label : undefined,
      hasLabel: layer === 'named' || (sharesBandColor && !named.has(run)),
    };
  };
}
