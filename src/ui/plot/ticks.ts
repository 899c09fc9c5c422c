import { timeDay, timeTicks } from 'd3-time';
import { formatNumber, LAST_SECOND, type Unit } from '../../analysis/format-number';
import { fractionOn, type Range, type Scale } from '../../analysis/series/scale';

export interface Tick {
  /** Its share of the way along the axis. */
  at: number;
  label: string;
}

// Only calendar ticks come from d3. Its linear and log ticks do not promise two labels on every range, and its formats
// do not pick the digits that tell close values apart.

const SUFFIXES = ['', 'k', 'M', 'B', 'T'];
const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;
const DURATION_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((each) => [each, each * MINUTE]),
  ...[1, 2, 3, 6, 12, 24, 48, 168].map((hours) => hours * HOUR),
].sort((a, b) => a - b);
/** d3 takes the interval nearest to the one asked for, so it may give more ticks than there is room for. */
const CLOCK_TICK_SHARE = 0.75;

/** At most about `wanted` round values, with labels that are short and all differ. */
export function ticksOn(scale: Scale, wanted: number, unit: Unit = 'number'): Tick[] {
  const count = Math.max(2, wanted);
  const isTime = scale.range.every((end) => Math.abs(end) <= LAST_SECOND);
  const [values, labels] =
    (scale.isLog && logTicks(scale.range, count)) ||
    (isTime && unit === 'clock' && clockTicks(scale.range, count)) ||
    (isTime && unit === 'duration' && durationTicks(scale.range, count)) ||
    linearTicks(scale.range, count, unit);
  const fractionOf = fractionOn(scale);
  return values
    .map((value, index) => ({ at: fractionOf(value), label: labels[index] }))
    .filter(({ at, label }, index) => at >= -1e-9 && at <= 1 + 1e-9 && label !== labels[index - 1]);
}

type Labelled = [values: number[], labels: string[]];

function multiplesIn([min, max]: Range, step: number): number[] {
  const first = Math.ceil(min / step);
  const length = Math.min(50, Math.floor(max / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

function linearTicks(range: Range, count: number, unit: Unit): Labelled {
  const rough = range[1] / count - range[0] / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const steps = [1, 2, 5, 10].map((multiple) => Math.max(multiple * power, unit === 'count' ? 1 : 0));
  const fitting = steps.findIndex((each) => each >= rough);
  const step = fitting > 0 && multiplesIn(range, steps[fitting]).length < 2 ? steps[fitting - 1] : steps[fitting];
  const values = multiplesIn(range, step);
  const magnitude = Math.floor(Math.log10(Math.max(step, ...values.map(Math.abs))));
  const digits = Math.min(17, magnitude - Math.floor(Math.log10(step) + 1e-9) + 1);
  return [values, values.map((value) => shortLabel(value, digits, magnitude))];
}

/** The greatest label of an axis chooses the form: plain, with a suffix or with an exponent. */
function shortLabel(value: number, digits: number, magnitude: number): string {
  const rounded = (amount: number): number => Number(amount.toPrecision(digits));
  if (value === 0) return '0';
  if (magnitude < -3 || (magnitude >= 15 && digits < 12)) return rounded(value).toExponential().replace('e+', 'e');
  if (magnitude < 4 || digits > 4) return String(rounded(value));
  // A label has the suffix of its own size, so that 500k does not read 0.5M.
  const thousands = Math.floor(Math.log10(Math.abs(rounded(value))) / 3);
  if (thousands < 1) return String(rounded(value));
  return `${rounded(value / 1000 ** thousands)}${SUFFIXES[thousands]}`;
}

function logTicks([min, max]: Range, count: number): Labelled | undefined {
  const [low, high] = [Math.log10(min), Math.log10(max)];
  const stride = Math.max(1, Math.ceil((high - low) / count));
  const exponents = multiplesIn([Math.floor(low), high], stride);
  const inRange = (multiples: number[]): number[] =>
    exponents
      .flatMap((exponent) => multiples.map((each) => Number(`${each}e${exponent}`)))
      .filter((each) => each >= min && each <= max);
  const values =
    [[1, 2, 5], [1, 3], [1]]
      .map(inRange)
      .find((each, index) => index === 2 || (stride === 1 && each.length <= count + 1)) ?? [];
  if (values.length < 2) return undefined;
  return [values, values.map((value) => shortLabel(value, 1, Math.floor(Math.log10(value) + 1e-9)))];
}

function durationTicks(range: Range, count: number): Labelled | undefined {
  const rough = (range[1] - range[0]) / count;
  if (rough < 1) return undefined;
  const step = DURATION_STEPS.find((each) => each >= rough) ?? Math.ceil(rough / DAY) * DAY;
  const values = multiplesIn(range, step);
  const [size, name] =
    step >= DAY ? [DAY, 'd'] : step >= HOUR ? [HOUR, 'h'] : step >= MINUTE ? [MINUTE, 'min'] : [1, 's'];
  return [values, values.map((value) => `${formatNumber(value / size)} ${name}`)];
}

/** Round local times. Midnight is labelled with its date, and the others show seconds only if one of them needs that. */
function clockTicks([min, max]: Range, count: number): Labelled {
  const dates = timeTicks(new Date(min * 1000), new Date(max * 1000), Math.max(2, CLOCK_TICK_SHARE * count));
  const hasFractions = dates.some((date) => date.getMilliseconds() > 0);
  const hasSeconds = dates.some((date) => date.getSeconds() > 0);
  const year = max - min > 300 * DAY ? 'numeric' : undefined;
  const labelOf = (date: Date): string => {
    const [time, fraction] = [date.toTimeString().slice(0, 8), String(date.getMilliseconds()).padStart(3, '0')];
    if (+timeDay(date) === +date) return date.toLocaleDateString('en-US', { month: 'short', day: 'numeric', year });
    return hasFractions ? `${time.slice(3)}.${fraction}` : hasSeconds ? time : time.slice(0, 5);
  };
  return [dates.map((date) => date.getTime() / 1000), dates.map(labelOf)];
}
