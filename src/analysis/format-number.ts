/** A value for reading: plain digits in the everyday range, and an exponent such as `3e-5` outside it. */
export function formatNumber(value: number, significantDigits = 4): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '∞' : '-∞';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e15 || (size >= 1e7 && significantDigits < 7))) {
    return value
      .toExponential(significantDigits - 1)
      .replace(/\.?0*e/, 'e')
      .replace('e+', 'e');
  }
  const wholeDigits = Math.floor(Math.log10(size)) + 1;
  return String(Number(value.toPrecision(Math.max(significantDigits, wholeDigits))));
}

/** The fewest significant digits, from `least`, at which values that differ also read differently. */
function digitsToTellApart(values: readonly number[], least = 4, most = 17): number {
  const distinct = [...new Set(values.filter(Number.isFinite))].sort((a, b) => a - b);
  let digits = least;
  for (let at = 1; at < distinct.length; at++) {
    if (digits >= most || formatNumber(distinct[at], digits) !== formatNumber(distinct[at - 1], digits)) continue;
    // Neighbours that were apart may round together at the next length.
    [digits, at] = [digits + 1, 0];
  }
  return digits;
}

/** Formats values that are read side by side. None gets digits that it was not stored with. */
export function formatAmong(values: readonly number[], least?: number, most?: number): (value: number) => string {
  const digits = digitsToTellApart(values, least, most);
  return (value) => {
    const [rounded, exact] = [formatNumber(value, digits), formatExact(value)];
    return exact.length < rounded.length ? exact : rounded;
  };
}

/** The fewest digits that name the stored value, be it 32 bits or 64. */
export function formatExact(value: number): string {
  if (!Number.isFinite(value)) return formatNumber(value);
  if (Number.isSafeInteger(value)) return String(value);
  const isNarrow = Math.fround(value) === value;
  for (let digits = 1; digits < 17; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if ((isNarrow ? Math.fround(rounded) : rounded) === value) return formatNumber(rounded, Math.max(digits, 7));
  }
  return formatNumber(value, 17);
}

/** `12,345`. The first use of `Intl` takes a thread 20 ms, and would fall within every load. */
export function formatCount(count: number): string {
  return Number.isFinite(count) ? String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',') : formatNumber(count);
}

/** `1 rank`, `4 ranks`. */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(seconds: number): string {
  if (!Number.isFinite(seconds)) return '';
  if (seconds < 0) return `-${formatDuration(-seconds)}`;
  if (seconds < 59.95) return `${formatNumber(seconds, 3)} s`;
  const whole = Math.round(seconds);
  const [days, hours, minutes] = [
    Math.floor(whole / 86400),
    Math.floor(whole / 3600) % 24,
    Math.floor(whole / 60) % 60,
  ];
  const pair = (big: string, small: number, unit: string): string => (small ? `${big} ${small} ${unit}` : big);
  if (days) return pair(`${days} d`, hours, 'h');
  return hours ? pair(`${hours} h`, minutes, 'min') : pair(`${minutes} min`, whole % 60, 's');
}

/** To the minute, for a sentence. */
export function formatRoughly(seconds: number): string {
  return formatDuration(seconds < 90 ? Math.round(seconds) : 60 * Math.round(seconds / 60));
}

export type Unit = 'number' | 'count' | 'duration' | 'clock';

/** The greatest time that a Date can hold. */
export const LAST_SECOND = 8.64e12;

/** Local time, as `2026-01-02 03:04:05`. */
export function formatClock(seconds: number): string {
  if (!(Math.abs(seconds) < LAST_SECOND)) return '';
  const date = new Date(seconds * 1000);
  const [month, day] = [date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, '0'));
  return `${date.getFullYear()}-${month}-${day} ${date.toTimeString().slice(0, 8)}`;
}
