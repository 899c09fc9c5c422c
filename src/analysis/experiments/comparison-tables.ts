import { alignedRows } from '../text/aligned-rows';
import type { Comparison } from './comparison';
import { comparisonCells, HEADINGS, isNumericColumn, remarksOn, subjectOf } from './comparison-words';

const rowsOf = (comparison: Comparison): string[][] =>
  [[...HEADINGS], ...comparisonCells(comparison)].map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));

function captionOf(comparison: Comparison): string {
  const against = `Variants by ${subjectOf(comparison)}, against ${comparison.variants[0]?.name} by Welch’s test.`;
  return [against, ...remarksOn(comparison)].join(' ');
}

const aligned = (rows: string[][]): string[][] => alignedRows(rows, isNumericColumn);

export function plainTable(comparison: Comparison): string {
  return aligned(rowsOf(comparison))
    .map((row) => row.join('  ').trimEnd())
    .join('\n');
}

export function markdownTable(comparison: Comparison): string {
  const escape = (text: string): string => text.replace(/[\\|*`[\]~$]|<(?! )|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
  const [head, ...body] = aligned(rowsOf(comparison).map((row) => row.map(escape)));
  const rule = head.map(({ length }, column) => (isNumericColumn(column) ? '-:' : '-').padStart(length, '-'));
  const lines = [head, rule, ...body].map((row) => `| ${row.join(' | ')} |`);
  return `${lines.join('\n')}\n\n${escape(captionOf(comparison))}\n`;
}

const IN_LATEX: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '|': '\\textbar{}',
  '<': '$<$',
  '>': '$>$',
  // After `\\`, a bracket or a star would be read as its argument.
  '[': '{[}',
  '*': '{*}',
  '±': '$\\pm$',
  '→': '$\\to$',
  '…': '\\ldots{}',
  '’': "'",
};

/** It needs the packages `booktabs` and `graphicx`. Eight columns are wider than a page, so it is scaled to fit. */
export function latexTable(comparison: Comparison): string {
  const escape = (text: string): string =>
    text.replace(/[\\~^|<>[*±→…’&%$#_{}]/g, (char) => IN_LATEX[char] ?? `\\${char}`);
  const cellOf = (cell: string, column: number): string =>
    isNumericColumn(column) ? escape(cell).replace(/(?<!e)-/g, '$$-$$') : escape(cell);
  const [head, ...body] = rowsOf(comparison).map((row) => `${row.map(cellOf).join(' & ')} \\\\`);
  const columns = HEADINGS.map((_, column) => (isNumericColumn(column) ? 'r' : 'l'))
    .join('')
    .replace(/l$/, 'p{10em}');
  const tabular = [
    `\\begin{tabular}{${columns}}`,
    '\\toprule',
    head,
    '\\midrule',
    ...body,
    '\\bottomrule',
    '\\end{tabular}%',
  ];
  return [
    '% Needs \\usepackage{booktabs, graphicx}',
    '\\begin{table*}',
    '\\centering',
    `\\caption{${escape(captionOf(comparison))}}`,
    '\\resizebox{\\linewidth}{!}{%',
    ...tabular,
    '}',
    '\\end{table*}\n',
  ].join('\n');
}
