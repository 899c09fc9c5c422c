import { Marked } from 'marked';
import type { ScalarColumns } from '../../format/columns/batch';

// TensorBoard's replies are spelled by Python, and a script may compare them as text.

/** Rows per string, so that a long series is never whole in memory as text. */
const BLOCK_ROWS = 8192;

/** As `repr` gives it: `1.0`, `1e-05`, `nan`. */
export function pythonFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : `${value}`;
}

export const pythonText = (text: string | null): string => (text === null ? 'None' : `'${text}'`);

type Row = (wallTime: number, step: number, value: number) => string;

async function* blocksOf(pieces: AsyncIterable<ScalarColumns>, row: Row): AsyncGenerator<string[]> {
  for await (const { wallTime, step, value } of pieces) {
    for (let start = 0; start < step.length; start += BLOCK_ROWS) {
      const length = Math.min(BLOCK_ROWS, step.length - start);
      yield Array.from({ length }, (_, at) => row(wallTime[start + at], step[start + at], value[start + at]));
    }
  }
}

export async function* pointsAsCsv(pieces: AsyncIterable<ScalarColumns>): AsyncGenerator<string> {
  yield 'Wall time,Step,Value\r\n';
  const row: Row = (wallTime, step, value) => `${pythonFloat(wallTime)},${step},${pythonFloat(value)}\r\n`;
  for await (const rows of blocksOf(pieces, row)) yield rows.join('');
}

export async function* pointsAsJson(pieces: AsyncIterable<ScalarColumns>): AsyncGenerator<string> {
  const number = (value: number): string => (Number.isFinite(value) ? pythonFloat(value) : `"${value}"`);
  const row: Row = (wallTime, step, value) => `[${number(wallTime)}, ${step}, ${number(value)}]`;
  let separator = '';
  yield '[';
  for await (const rows of blocksOf(pieces, row)) {
    yield separator + rows.join(', ');
    separator = ', ';
  }
  yield ']';
}

/** Whoever asks may put this into a page, so a log's own HTML and its links to scripts become text. */
const safeMarkdown = new Marked({
  walkTokens(token) {
    const isScript = (token.type === 'link' || token.type === 'image') && !/^https?:/i.test(token.href);
    if (token.type === 'html' || token.type === 'text' || isScript)
      Object.assign(token, { type: 'text', escaped: false }, token.type !== 'text' && { tokens: undefined });
  },
});

export const descriptionAsHtml = (markdown: string): string => safeMarkdown.parse(markdown, { async: false }).trim();
