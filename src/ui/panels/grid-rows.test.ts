import { expect, it } from 'vitest';
import { gridRows } from './grid-rows';

const rowsOf = (counts, fillsRows) =>
  gridRows(
    counts.map((count) => ({ isOpen: count > 0, panels: Array(count).fill({ tags: [] }) })),
    1188,
    { columns: 3, fillsRows },
    () => undefined,
  );
const widthsIn = (rows) => rows.map(({ cells }) => cells.map(({ width }) => width));

it('lets small sections share a row, each under its own heading', () => {
  const rows = rowsOf([1, 2, 4, 1, 0, 1], false);
  expect(widthsIn(rows)).toEqual([[388, 388, 388], [388, 388, 388], [388, 388], [], [388]]);
  expect(rows.map(({ headings }) => headings.map(({ left }) => left))).toEqual([[0, 400], [0], [400], [0], [0]]);
});

it('grows cards to fill their row, unless the user chose the columns', () => {
  expect(widthsIn(rowsOf([2, 4], true))).toEqual([[588, 588], [388, 388, 388], [1188]]);
  expect(widthsIn(rowsOf([2, 4], false))).toEqual([[388, 388], [388, 388, 388], [388]]);
});

it('gives a single number half a column, and a row of them less height', () => {
  const number = { id: 'scalar:score', tags: [{ kind: 'scalar', name: 'score', isLone: true }] };
  const sections = [{ isOpen: true, panels: [{ tags: [] }, ...Array(7).fill(number)] }];
  const rows = gridRows(sections, 1188, { columns: 2, fillsRows: true }, () => undefined);
  expect(widthsIn(rows)).toEqual([[588, 288, 288], [288, 288, 288, 288], [588]]);
  expect(rows[1].height).toBeLessThan(rows[0].height / 2);
});
