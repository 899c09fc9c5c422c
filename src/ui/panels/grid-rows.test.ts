import { expect, it } from 'vitest';
import { gridRows } from './grid-rows';

const sections = [1, 2, 4].map((count) => ({ isOpen: true, panels: Array(count).fill({}) }));
const cardRows = (fillsRows) =>
  gridRows(sections, 1188, { columns: 3, fillsRows }, () => undefined).filter(({ cells }) => cells.length > 0);
const widthsIn = (rows) => rows.map(({ cells }) => cells.map(({ width }) => width));

it('gives every card one width, unless few are to fill their row', () => {
  expect(widthsIn(cardRows(false))).toEqual([[388], [388, 388], [388, 388, 388], [388]]);
  expect(widthsIn(cardRows(true))).toEqual([[1188], [588, 588], [388, 388, 388], [388]]);
  expect(new Set(cardRows(true).map(({ height }) => height)).size).toBe(1);
});
