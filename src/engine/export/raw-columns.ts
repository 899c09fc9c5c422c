/**
 * A table as the Python package takes it in: lines of JSON, and between them numbers as they lie in memory.
 * The first line is `{version, columns}`. Each block is a line `[rows, cells]`, where a cell is what all the block's rows
 * hold, or `[]` for a column whose 8-byte, little-endian numbers follow, in the columns' order. NaN stands for no point.
 * The last line is `null`, so that the reader need not wait for the command to end.
 */
import { bytesOf, joinBytes } from '../../format/bytes';
import { wordBytesOf } from './number-columns';
import { areNumbers, type Table } from './rows';

const VERSION = 1;

const lineOf = (value: unknown): Uint8Array => bytesOf(`${JSON.stringify(value)}\n`);

export async function* rawColumnsOf({ columns, blocks }: Table): AsyncGenerator<Uint8Array> {
  yield lineOf({ version: VERSION, columns });
  for await (const { rows, cells } of blocks) {
    const numbers = cells.flatMap((cell, index) => {
      if (!areNumbers(cell)) return [];
      const [values, { present }] = [cell.values.subarray(0, rows), cell];
      const filled = present ? values.map((value, row) => (present[row] ? value : NaN)) : values;
      return wordBytesOf(filled, columns[index].type === 'integer');
    });
    yield joinBytes([lineOf([rows, cells.map((cell) => (areNumbers(cell) ? [] : cell))]), ...numbers]);
  }
  yield lineOf(null);
}
