import { copyOf, joinBytes, textOf, viewOf } from '../bytes';
import { LIMITS } from '../limits';

// An embedding's tensor, read as a stream: a point per line of text, or raw little-endian float32.

export interface EmbeddingTensor {
  /** All that the file has, drawn or not. */
  points: number;
  dimensions: number;
  /** The points that are whole and finite. */
  rows: Float32Array[];
  /** By row, its place among all the points. Ascending. */
  pointOfRow: number[];
  /** What is left out, as sentences. */
  problems: string[];
}

export class BadTensor extends Error {}

const HEAD_BYTES = 4096;
const BLOCK_NUMBERS = 2 ** 18;
const MAX_LINE_BYTES = 32 * LIMITS.embeddingDimensions;
const [TAB, LINE_FEED, RETURN, SPACE, PLUS, MINUS, DOT, ZERO, LOWER_E] = [9, 10, 13, 32, 43, 45, 46, 48, 101];
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const NOT_FINITE = /^[+-]?(nan|inf(inity)?)$/i;
const POWERS_OF_TEN = Array.from({ length: 101 }, (_, power) => Number(`1e${power}`));
const TEXT_CURE = 'Write a point per line, as numbers with tabs between them, and no header.';

const counted = (count: number): string => count.toLocaleString('en-US');

/** Takes the file's bytes in any pieces. Both methods throw a `BadTensor` where nothing can be drawn. */
export class TensorReader {
  private readonly tensor: EmbeddingTensor = { points: 0, dimensions: 0, rows: [], pointOfRow: [], problems: [] };
  private pending: Uint8Array[] = [];
  private pendingBytes = 0;
  private isBinary: boolean | undefined;
  private block = new Float32Array(0);
  private line = 1;
  private readonly leftOut = { notFinite: 0, malformed: 0, pastLimit: 0 };
  private firstMalformed = '';

  /** `shape` is the config's, or empty. Without `keepsRows` it only counts. */
  constructor(
    private readonly shape: readonly number[],
    private readonly keepsRows = true,
  ) {}

  push(chunk: Uint8Array): void {
    this.pending.push(copyOf(chunk));
    this.pendingBytes += chunk.length;
    if (this.pendingBytes >= Math.max(HEAD_BYTES, 4 * this.tensor.dimensions)) this.drain(false);
  }

  finish(): EmbeddingTensor {
    this.drain(true);
    const { tensor, shape, leftOut } = this;
    if (tensor.points === 0) throw new BadTensor('It holds no whole point. If it is still being written, wait.');
    const leaveOut = (count: number, why: string): unknown =>
      count > 0 && tensor.problems.push(`${counted(count)} of its points ${count > 1 ? 'are' : 'is'} left out${why}`);
    leaveOut(leftOut.notFinite, ' for holding NaN or infinity.');
    leaveOut(leftOut.malformed, `. ${this.firstMalformed} ${TEXT_CURE}`);
    leaveOut(leftOut.pastLimit, `, past the limit of ${counted(this.maxRows)} of this size.`);
    if (tensor.points < shape[0])
      tensor.problems.push(`It ends after ${counted(tensor.points)} of the ${counted(shape[0])} points in its shape.`);
    return tensor;
  }

  private get maxRows(): number {
    return Math.min(LIMITS.embeddingPoints, Math.floor(LIMITS.embeddingNumbers / this.tensor.dimensions));
  }

  private drain(isLast: boolean): void {
    const bytes = this.pending.length === 1 ? this.pending[0] : joinBytes(this.pending);
    this.isBinary ??= this.seemsBinary(bytes.subarray(0, HEAD_BYTES));
    const rest = bytes.subarray(this.isBinary ? this.takeFloats(bytes) : this.takeLines(bytes, isLast));
    [this.pending, this.pendingBytes] = [[rest], rest.length];
  }

  private seemsBinary(head: Uint8Array): boolean {
    const hasControls = head.some((byte) => byte < TAB || (byte > RETURN && byte < SPACE));
    return hasControls || (this.shape.length > 0 && textOf(head).includes('\uFFFD'));
  }

  /** Gives the number of bytes that it used, as `takeLines` does. */
  private takeFloats(bytes: Uint8Array): number {
    const { shape, tensor } = this;
    if (shape.length !== 2 || !shape.every((size) => Number.isSafeInteger(size) && size > 0))
      throw new BadTensor('It is not UTF-8 text. For raw float32, give the config a tensor_shape of two numbers.');
    this.setDimensions(shape[1]);
    const [view, rowBytes] = [viewOf(bytes), 4 * tensor.dimensions];
    if (tensor.points * rowBytes + bytes.length > shape[0] * rowBytes) {
      const cure = 'Correct its tensor_shape, or write it with array.astype("<f4").tofile(path).';
      throw new BadTensor(`It is longer than ${shape.map(counted).join(' × ')} numbers in raw float32. ${cure}`);
    }
    let at = 0;
    while (at + rowBytes <= bytes.length) {
      const row = this.nextRow();
      for (let i = 0; i < row.length; i++, at += 4) row[i] = view.getFloat32(at, true);
      this.keep(row);
    }
    return at;
  }

  private takeLines(bytes: Uint8Array, isLast: boolean): number {
    let start = 0;
    for (let at = 0; at < bytes.length; at++) {
      if (bytes[at] !== LINE_FEED && bytes[at] !== RETURN) continue;
      if (at > start) this.takeLine(bytes.subarray(start, at));
      if (bytes[at] === LINE_FEED) this.line++;
      start = at + 1;
    }
    if (bytes.length - start > MAX_LINE_BYTES)
      throw new BadTensor(`Line ${this.line} is longer than any point may be. ${TEXT_CURE}`);
    if (isLast) this.takeLine(bytes.subarray(start));
    return start;
  }

  private takeLine(line: Uint8Array): void {
    const { tensor } = this;
    const row = tensor.points > 0 ? this.nextRow() : undefined;
    if (row && readUsualLine(line, row)) return this.keep(row);
    const cells = cellsOf(textOf(line));
    if (cells.length === 0) return;
    const odd = cells.find((cell) => !DECIMAL.test(cell) && !NOT_FINITE.test(cell));
    const what = odd ? `“${odd.slice(0, 24)}”, which is not a number` : 'an empty cell';
    const fault = odd === undefined ? undefined : `Line ${this.line} has ${what}.`;
    if (!row && fault) throw new BadTensor(`${fault} ${TEXT_CURE}`);
    if (!row) this.setDimensions(cells.length);
    if (fault || cells.length !== tensor.dimensions) {
      this.firstMalformed ||= fault ?? `Line ${this.line} has a length of ${cells.length}, not ${tensor.dimensions}.`;
      this.leftOut.malformed++;
      tensor.points++;
      return;
    }
    const into = row ?? this.nextRow();
    into.set(cells.map(Number));
    this.keep(into);
  }

  private setDimensions(dimensions: number): void {
    const limit = counted(LIMITS.embeddingDimensions);
    if (dimensions > LIMITS.embeddingDimensions)
      throw new BadTensor(`Its points have ${counted(dimensions)} dimensions, past the limit of ${limit}. Log fewer.`);
    this.tensor.dimensions = dimensions;
  }

  /** The same place each time, until `keep` has taken it. */
  private nextRow(): Float32Array {
    const { dimensions } = this.tensor;
    if (this.block.length < dimensions) this.block = new Float32Array(Math.max(BLOCK_NUMBERS, dimensions));
    return this.block.subarray(0, dimensions);
  }

  private keep(row: Float32Array): void {
    const { tensor } = this;
    let sum = 0;
    for (let i = 0; i < row.length; i++) sum += row[i];
    if (!Number.isFinite(sum)) this.leftOut.notFinite++;
    else if (tensor.points >= this.maxRows) this.leftOut.pastLimit++;
    else if (this.keepsRows) {
      tensor.rows.push(row);
      tensor.pointOfRow.push(tensor.points);
      this.block = this.block.subarray(row.length);
    }
    tensor.points++;
  }
}

/** Hand-written loops end a line with a tab, and NumPy's `savetxt` puts spaces between the numbers. */
function cellsOf(line: string): string[] {
  if (line.trim() === '') return [];
  if (!line.trim().includes('\t')) return line.trim().split(/ +/);
  return line
    .trimEnd()
    .split('\t')
    .map((cell) => cell.trim());
}

/** The fast path: false unless the line is exactly a row of plain decimals with tabs between them. */
export function readUsualLine(line: Uint8Array, row: Float32Array): boolean {
  const end = line.length;
  let at = 0;
  for (let column = 0; column < row.length; column++) {
    if (column > 0 && (at === end || line[at++] !== TAB)) return false;
    const isNegative = at < end && line[at] === MINUS;
    if (isNegative) at++;
    let digits = 0,
      value = 0,
      dotAfter = -1;
    for (; at < end; at++) {
      const digit = line[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = 10 * value + digit;
        digits++;
      } else if (line[at] === DOT && dotAfter < 0) dotAfter = digits;
      else break;
    }
    let power = dotAfter < 0 ? 0 : dotAfter - digits;
    if (at + 3 < end && line[at] === LOWER_E) {
      const [sign, tens, ones] = [line[at + 1], line[at + 2] - ZERO, line[at + 3] - ZERO];
      if ((sign !== PLUS && sign !== MINUS) || tens < 0 || tens > 9 || ones < 0 || ones > 9) return false;
      power += (sign === MINUS ? -1 : 1) * (10 * tens + ones);
      at += 4;
    }
    if (digits === 0 || digits > 30 || Math.abs(power) >= POWERS_OF_TEN.length) return false;
    value = power < 0 ? value / POWERS_OF_TEN[-power] : value * POWERS_OF_TEN[power];
    row[column] = isNegative ? -value : value;
  }
  return at === end;
}
