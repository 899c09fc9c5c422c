import { bytesOf } from '../../format/bytes';
import { csvNumber, csvText } from '../../format/encode/csv-cell';
import { writeNumber } from './number-bytes';
import { areNumbers, type RowBlock, type ExportColumn, type Encoder, type Numbers } from './rows';

const CHUNK_BYTES = 2 ** 18;
/** The most characters that a number takes, as in `-0.0000012345678901234567`. */
const LONGEST_NUMBER = 25;
const COMMA = bytesOf(',');

/** Writes straight into bytes, since joining and then encoding a string per row takes far longer. */
export class CsvEncoder implements Encoder {
  private buffer = new Uint8Array(2 * CHUNK_BYTES);
  private length = 0;

  constructor(columns: readonly ExportColumn[]) {
    const header = bytesOf(`${columns.map(({ name }) => csvText(name)).join(',')}\n`);
    this.reserve(header.length);
    this.buffer.set(header);
    this.length = header.length;
  }

  add(block: RowBlock): Uint8Array | undefined {
    const { between, columns } = templateOf(block);
    this.reserve(block.rows * between.reduce((bytes, text) => bytes + text.length + LONGEST_NUMBER, 0));
    const { buffer } = this;
    let at = this.length;
    for (let row = 0; row < block.rows; row++) {
      for (let column = 0; ; column++) {
        const fixed = between[column];
        for (let i = 0; i < fixed.length; i++) buffer[at++] = fixed[i];
        if (column === columns.length) break;
        const { values, present } = columns[column];
        if (present?.[row] !== 0) at = writeNumber(buffer, at, values[row]);
      }
    }
    this.length = at;
    return at >= CHUNK_BYTES ? this.take() : undefined;
  }

  finish(): Uint8Array {
    return this.take();
  }

  private take(): Uint8Array {
    const chunk = this.buffer.slice(0, this.length);
    this.length = 0;
    return chunk;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const grown = new Uint8Array(CHUNK_BYTES + this.length + bytes);
    grown.set(this.buffer.subarray(0, this.length));
    this.buffer = grown;
  }
}

/** What all rows of a block share: the columns that vary, and the fixed bytes before, between and after them. */
function templateOf({ cells }: RowBlock): { between: Uint8Array[]; columns: Numbers[] } {
  const between: Uint8Array[] = [];
  const columns: Numbers[] = [];
  let text = '';
  for (const [index, cell] of cells.entries()) {
    if (index > 0) text += ',';
    if (areNumbers(cell)) {
      between.push(text === ',' ? COMMA : bytesOf(text));
      columns.push(cell);
      text = '';
    } else if (cell !== null) {
      text += typeof cell === 'string' ? csvText(cell) : csvNumber(cell);
    }
  }
  return { between: [...between, bytesOf(`${text}\n`)], columns };
}
