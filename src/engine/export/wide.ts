import type { ScalarColumns } from '../../format/columns/batch';
import { countPoints, joinColumns, sortByStep } from '../../model/columns';
import { isInOrder } from '../../model/line';
import { compareNatural } from '../../model/natural-order';
import { type RowBlock, BLOCK_ROWS, type ExportColumn, COLUMNS, type Table } from './rows';
import { pointsOf, type SelectedRun } from './selection';

const KEY_COLUMNS = [COLUMNS.run, COLUMNS.rank, COLUMNS.wallTime, COLUMNS.step];
const BLOCK_CELLS = 2 ** 17;

/** A row per run and step, with a column per tag. A step that a tag has n times takes n rows. */
export function wideTable(selection: readonly SelectedRun[], latestOnly: boolean): Table {
  const tags = [...new Set(selection.flatMap((selected) => selected.tags))].sort(compareNatural);
  return { columns: [...KEY_COLUMNS, ...tagColumns(tags)], blocks: wideBlocks(selection, tags, latestOnly) };
}

/** Logs do have tags such as `step`, and readers refuse two columns of one name. */
function tagColumns(tags: readonly string[]): ExportColumn[] {
  const reserved = new Set<string>(['', ...KEY_COLUMNS.map(({ name }) => name)]);
  const taken = new Set([...reserved, ...tags]);
  return tags.map((tag) => {
    let name = tag;
    if (reserved.has(tag)) while (taken.has(name)) name += '_tag';
    return { name, type: 'double', isOptional: true };
  });
}

function* wideBlocks(selection: readonly SelectedRun[], allTags: string[], latestOnly: boolean): Generator<RowBlock> {
  const capacity = Math.min(BLOCK_ROWS, Math.ceil(BLOCK_CELLS / allTags.length));
  for (const [runsDone, { run, tags }] of selection.entries()) {
    const cursors = tags.map((tag) => new Cursor(pointsOf(run, tag, latestOnly)));
    const pointsLeft = (): number => cursors.reduce((count, cursor) => count + cursor.left, 0);
    const points = pointsLeft();
    for (let left = points; left > 0;) {
      const { rows, wallTimes, steps, columns } = takeRows(cursors, Math.min(capacity, left));
      const byTag = new Map(tags.map((tag, index) => [tag, columns[index]]));
      const keys = [run.name, run.rank ?? null, { values: wallTimes }, { values: steps }];
      left = pointsLeft();
      yield {
        rows,
        cells: [...keys, ...allTags.map((tag) => byTag.get(tag) ?? null)],
        share: (runsDone + 1 - left / points) / selection.length,
      };
    }
  }
}

interface Rows {
  rows: number;
  /** The earliest of each row's points. */
  wallTimes: Float64Array;
  steps: Float64Array;
  columns: { values: Float64Array; present: Uint8Array }[];
}

function takeRows(cursors: readonly Cursor[], capacity: number): Rows {
  const [wallTimes, steps] = [new Float64Array(capacity), new Float64Array(capacity)];
  const columns = cursors.map(() => ({ values: new Float64Array(capacity), present: new Uint8Array(capacity) }));
  let rows = 0;
  for (; rows < capacity; rows++) {
    let step = Infinity;
    for (const cursor of cursors) step = Math.min(step, cursor.step);
    if (step === Infinity) break;
    let wallTime = NaN;
    for (let i = 0; i < cursors.length; i++) {
      const cursor = cursors[i];
      if (cursor.step !== step) continue;
      if (Number.isNaN(wallTime) || cursor.wallTime < wallTime) wallTime = cursor.wallTime;
      columns[i].values[rows] = cursor.take();
      columns[i].present[rows] = 1;
    }
    steps[rows] = step;
    wallTimes[rows] = wallTime;
  }
  return { rows, wallTimes, steps, columns };
}

/** Walks one series by step. Only a series that is out of order is copied. */
class Cursor {
  left: number;
  private readonly pieces: readonly ScalarColumns[];
  private piece = 0;
  private index = 0;

  constructor(pieces: readonly ScalarColumns[]) {
    this.pieces = isInOrder(pieces) ? pieces : [sortByStep(joinColumns(pieces))];
    this.left = countPoints(pieces);
  }

  /** Infinity at the end. */
  get step(): number {
    return this.left > 0 ? this.pieces[this.piece].step[this.index] : Infinity;
  }

  get wallTime(): number {
    return this.pieces[this.piece].wallTime[this.index];
  }

  /** Returns the value, and moves on. */
  take(): number {
    const { value } = this.pieces[this.piece];
    const taken = value[this.index++];
    if (this.index === value.length) [this.piece, this.index] = [this.piece + 1, 0];
    this.left--;
    return taken;
  }
}
