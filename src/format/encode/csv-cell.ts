/** A spreadsheet runs a cell that begins with one of these, and some skip blanks to find it. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
/** Where the comma is the decimal mark, a spreadsheet splits cells at semicolons or tabs. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Quotes a cell where needed, and puts `'` before one that a spreadsheet would run as a formula. */
export function csvText(text: string): string {
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** The shortest text that reads back as the same double, with the non-finite values as pandas spells them. */
export function csvNumber(value: number): string {
  if (value === Infinity) return 'inf';
  if (value === -Infinity) return '-inf';
  return Object.is(value, -0) ? '-0' : `${value}`;
}
