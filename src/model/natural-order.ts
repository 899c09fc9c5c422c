const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const SLASH = 47;

/**
 * Orders runs of digits by value and ignores case, the same in every locale: `gpu_2` comes before `gpu_10`.
 * `Intl.Collator` does much the same, but puts `lr_0.01` before `lr_0.005`.
 */
export function compareNatural(a: string, b: string): number {
  let i = 0;
  // Paths share long starts. The walk begins at the start of the number in which they part.
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  while (i > 0 && isDigit(a.charCodeAt(i - 1))) i--;
  let j = i;
  while (i < a.length && j < b.length) {
    if (isDigit(a.charCodeAt(i)) && isDigit(b.charCodeAt(j))) {
      const digitsA = a.slice(i, digitsEnd(a, i));
      const digitsB = b.slice(j, digitsEnd(b, j));
      // Digits after a decimal point are a fraction, which compares as text: 0.005 comes before 0.01.
      const isFraction = a[i - 1] === '.' && isDigit(a.charCodeAt(i - 2));
      const order = isFraction ? compareText(digitsA, digitsB) : Number(digitsA) - Number(digitsB);
      if (order) return order;
      i += digitsA.length;
      j += digitsB.length;
    } else {
      const order = weightOf(a.charCodeAt(i++)) - weightOf(b.charCodeAt(j++));
      if (order) return order;
    }
  }
  return a.length - i - (b.length - j) || compareText(a, b);
}

/** Numbers come before text. */
export function compareValues(a: number | string | boolean, b: number | string | boolean): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b || 0;
  return Number(typeof b === 'number') - Number(typeof a === 'number') || compareNatural(String(a), String(b));
}

/** Plain order by code unit, as TensorBoard sorts file names. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function digitsEnd(text: string, start: number): number {
  let end = start;
  while (end < text.length && isDigit(text.charCodeAt(end))) end++;
  return end;
}

/** A slash sorts first, so that a folder's contents stay together. */
function weightOf(code: number): number {
  if (code === SLASH) return -1;
  return code >= 65 && code <= 90 ? code + 32 : code;
}
