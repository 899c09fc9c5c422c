import { joinArrays, joinColumns, pick, pickColumns } from '../../model/columns';
import type { Piece } from '../../model/line';
import { compareNatural } from '../../model/natural-order';
import { isInOrder } from '../../model/step-counters';
import { ReadAhead } from '../storage/pin';
import { type RowBlock, BLOCK_ROWS, type ExportColumn, COLUMNS, type Table } from './rows';
import { namesIn, piecesOf, pointCountOf, type SelectedRun } from './selection';

const KEY_COLUMNS = [COLUMNS.run, COLUMNS.rank, COLUMNS.wallTime, COLUMNS.step];
const BLOCK_CELLS = 2 ** 17;

/** `attempts` is set where sorting has mixed the points of several attempts, and has the attempt of each. */
type SortedPiece = Piece & { attempts?: Float64Array };

/** A row per run, step and attempt, with a column per tag. A step that an attempt has n times takes n rows. */
export function wideTable(selection: readonly SelectedRun[], latestOnly: boolean): Table {
  const tags = [...new Set(selection.flatMap((selected) => selected.tags))].sort(compareNatural);
  const names = [...new Set([...tags, ...selection.flatMap(namesIn)])];
  return { columns: [...KEY_COLUMNS, ...tagColumns(names)], blocks: wideBlocks(selection, names, latestOnly) };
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

async function* wideBlocks(
  selection: readonly SelectedRun[],
  allTags: string[],
  latestOnly: boolean,
): AsyncGenerator<RowBlock> {
  const capacity = Math.min(BLOCK_ROWS, Math.ceil(BLOCK_CELLS / allTags.length));
  const ahead = new ReadAhead(selection, (selected) => [selected], true);
  for (const [runsDone, selected] of selection.entries()) {
    const [{ run }, tags] = [selected, namesIn(selected)];
    await ahead.before(runsDone);
    const cursors = tags.map((tag) => new Cursor(piecesOf(selected, tag, latestOnly, byStepAndAttempt)));
    const points = tags.reduce((count, tag) => count + pointCountOf(run, tag), 0);
    for (;;) {
      await Promise.all(cursors.filter(({ isDry }) => isDry).map((cursor) => cursor.fill()));
      const left = cursors.reduce((count, cursor) => count + cursor.left, 0);
      if (left === 0) break;
      const { rows, wallTimes, steps, columns } = takeRows(cursors, Math.min(capacity, left));
      const byTag = new Map(tags.map((tag, index) => [tag, columns[index]]));
      const keys = [run.name, run.rank ?? null, { values: wallTimes }, { values: steps }];
      const taken = cursors.reduce((count, cursor) => count + cursor.taken, 0);
      yield {
        rows,
        cells: [...keys, ...allTags.map((tag) => byTag.get(tag) ?? null)],
        share: (runsDone + Math.min(1, taken / points)) / selection.length,
      };
    }
  }
}

function byStepAndAttempt(pieces: Piece[]): SortedPiece[] {
  if (isInOrder(pieces)) return pieces;
  const all = joinColumns(pieces);
  const attempts = joinArrays(pieces.map(({ step, attempt }) => new Float64Array(step.length).fill(attempt)));
  const order = Array.from(all.step.keys()).sort((a, b) => all.step[a] - all.step[b] || attempts[a] - attempts[b]);
  return [{ ...pickColumns(all, order), attempt: NaN, attempts: pick(attempts, order) }];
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
    let [attempt, wallTime] = [Infinity, NaN];
    for (const cursor of cursors) if (cursor.step === step) attempt = Math.min(attempt, cursor.attempt);
    for (let i = 0; i < cursors.length; i++) {
      const cursor = cursors[i];
      if (cursor.step !== step || cursor.attempt !== attempt) continue;
      if (Number.isNaN(wallTime) || cursor.wallTime < wallTime) wallTime = cursor.wallTime;
      columns[i].values[rows] = cursor.take();
      columns[i].present[rows] = 1;
    }
    steps[rows] = step;
    wallTimes[rows] = wallTime;
  }
  return { rows, wallTimes, steps, columns };
}

/** Walks one series by step, holding enough of it for a block. */
class Cursor {
  /** How many points have been read and not yet taken. */
  left = 0;
  taken = 0;
  private readonly pieces: SortedPiece[] = [];
  private index = 0;
  private hasEnded = false;

  constructor(private readonly source: AsyncIterator<SortedPiece>) {}

  get isDry(): boolean {
    return !this.hasEnded && this.left < BLOCK_ROWS;
  }

  /** Infinity at the end. */
  get step(): number {
    return this.left > 0 ? this.pieces[0].step[this.index] : Infinity;
  }

  get attempt(): number {
    return this.pieces[0].attempts?.[this.index] ?? this.pieces[0].attempt;
  }

  get wallTime(): number {
    return this.pieces[0].wallTime[this.index];
  }

  async fill(): Promise<void> {
    while (this.isDry) {
      const { done, value } = await this.source.next();
      this.hasEnded = done === true;
      if (done) return;
      this.pieces.push(value);
      this.left += value.step.length;
    }
  }

  /** Returns the value, and moves on. */
  take(): number {
    const { value } = this.pieces[0];
    const taken = value[this.index++];
    if (this.index === value.length) {
      this.pieces.shift();
      this.index = 0;
    }
    this.left--;
    this.taken++;
    return taken;
  }
}
