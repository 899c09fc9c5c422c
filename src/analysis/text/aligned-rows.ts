/** Pads each cell to its column's width: numbers to the right, and the rest to the left. */
export function alignedRows(rows: string[][], isNumeric: (column: number) => boolean): string[][] {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  return rows.map((row) =>
    row.map((cell, column) => (isNumeric(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]))),
  );
}
