import { COLUMN, COLUMN_FIELDS, type PackedScalars } from './batch';

const INITIAL_ROWS = 4096;

/** One tag's column in a read. */
export interface ColumnInfo {
  tag: string;
  isDouble: boolean;
  /** True until a value says that the tag is a scalar. A tensor with no metadata does not say so. */
  isUnclassified: boolean;
}

/**
 * Scalar points in the order read. Sorting a batch of rows into columns afterwards gives each column its exact
 * size, and lets the rows' memory serve every batch of every file.
 */
export class ScalarRows {
  count = 0;
  column = new Int32Array(INITIAL_ROWS);
  step = new Float64Array(INITIAL_ROWS);
  wallTime = new Float64Array(INITIAL_ROWS);
  value = new Float64Array(INITIAL_ROWS);

  add(column: number, step: number, wallTime: number, value: number): void {
    const row = this.count++;
    if (row === this.column.length) this.grow();
    this.column[row] = column;
    this.step[row] = step;
    this.wallTime[row] = wallTime;
    this.value[row] = value;
  }

  private grow(): void {
    const rows = this.column.length * (this.column.length < 2 ** 16 ? 6 : 2);
    this.column = copyInto(new Int32Array(rows), this.column);
    this.step = copyInto(new Float64Array(rows), this.step);
    this.wallTime = copyInto(new Float64Array(rows), this.wallTime);
    this.value = copyInto(new Float64Array(rows), this.value);
  }
}

function copyInto<T extends Int32Array | Float64Array>(target: T, source: T): T {
  target.set(source);
  return target;
}

/** Scratch memory for `sortSteps`, kept from one batch to the next. */
let sortedSteps = new Float64Array(0);

/** Moves the points out of `rows` into one buffer, which has each tag's steps, wall times and values in turn. */
export function packRows(
  rows: ScalarRows,
  columns: readonly ColumnInfo[],
): { scalars: PackedScalars; firstWallTime: number; lastWallTime: number } {
  const { starts, counts } = sortSteps(rows, columns.length);
  const used = columns.map((_, column) => column).filter((column) => counts[column] > 0);
  const table = new Uint32Array(used.length * COLUMN_FIELDS);
  const nextWallTime = new Int32Array(columns.length);
  const nextValue = new Int32Array(columns.length);
  const isDouble = Uint8Array.from(columns, (column) => Number(column.isDouble));
  const stepColumns = new Map<number, { steps: Float64Array; at: number }>();
  const ownSteps: { steps: Float64Array; at: number }[] = [];
  let bytes = 0;
  used.forEach((column, index) => {
    const count = counts[column];
    const steps = sortedSteps.subarray(starts[column], starts[column] + count);
    // Tags that are logged together share one step column.
    const key = steps[0] * 31 + steps[count - 1] * 1021 + count;
    let shared = stepColumns.get(key);
    if (!shared || !equalSteps(shared.steps, steps)) {
      shared = { steps, at: bytes };
      stepColumns.set(key, shared);
      ownSteps.push(shared);
      bytes += 8 * count;
    }
    const row = index * COLUMN_FIELDS;
    table[row + COLUMN.count] = count;
    table[row + COLUMN.stepAt] = shared.at;
    table[row + COLUMN.wallTimeAt] = bytes;
    table[row + COLUMN.valueAt] = bytes + 8 * count;
    table[row + COLUMN.isDouble] = isDouble[column];
    table[row + COLUMN.isUnclassified] = Number(columns[column].isUnclassified);
    nextWallTime[column] = bytes / 8;
    nextValue[column] = (bytes + 8 * count) / (isDouble[column] ? 8 : 4);
    bytes += 8 * count + 8 * (isDouble[column] ? count : Math.ceil(count / 2));
  });
  const buffer = new ArrayBuffer(bytes);
  const doubles = new Float64Array(buffer);
  for (const { steps, at } of ownSteps) doubles.set(steps, at / 8);
  const times = scatter(rows, buffer, nextWallTime, nextValue, isDouble);
  rows.count = 0;
  return { scalars: { buffer, table, tags: used.map((column) => columns[column].tag) }, ...times };
}

/** A counting sort of the steps by column, into `sortedSteps`. */
function sortSteps({ count, column, step }: ScalarRows, columns: number): { starts: Int32Array; counts: Int32Array } {
  const counts = new Int32Array(columns);
  for (let row = 0; row < count; row++) counts[column[row]]++;
  const starts = new Int32Array(columns);
  for (let i = 1; i < columns; i++) starts[i] = starts[i - 1] + counts[i - 1];
  if (sortedSteps.length < count) sortedSteps = new Float64Array(step.length);
  const sorted = sortedSteps;
  const next = starts.slice();
  for (let row = 0; row < count; row++) sorted[next[column[row]]++] = step[row];
  return { starts, counts };
}

/** Copies each row's wall time and value to the next free place in its column. */
function scatter(
  { count, column, wallTime, value }: ScalarRows,
  buffer: ArrayBuffer,
  nextWallTime: Int32Array,
  nextValue: Int32Array,
  isDouble: Uint8Array,
): { firstWallTime: number; lastWallTime: number } {
  const doubles = new Float64Array(buffer);
  const floats = new Float32Array(buffer);
  let firstWallTime = Infinity;
  let lastWallTime = -Infinity;
  for (let row = 0; row < count; row++) {
    const target = column[row];
    const time = wallTime[row];
    if (time < firstWallTime) firstWallTime = time;
    if (time > lastWallTime) lastWallTime = time;
    doubles[nextWallTime[target]++] = time;
    if (isDouble[target]) doubles[nextValue[target]++] = value[row];
    else floats[nextValue[target]++] = value[row];
  }
  return { firstWallTime, lastWallTime };
}

function equalSteps(a: Float64Array, b: Float64Array): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
