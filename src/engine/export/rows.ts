import type { Values } from '../../format/columns/batch';

export interface ExportColumn {
  name: string;
  type: 'text' | 'integer' | 'double';
  isOptional?: boolean;
}

/** A number for each row of a block, except where `present` is 0. */
export interface Numbers {
  values: Values;
  present?: Uint8Array;
}

/** One column's share of a block: its numbers, or what every row holds, where null is an empty cell. */
export type Cells = Numbers | string | number | null;

export interface RowBlock {
  rows: number;
  /** In the order of the table's columns. */
  cells: Cells[];
  /** How much of the table is done after this block, from 0 to 1. */
  share: number;
}

/**
 * What `long.ts` and `wide.ts` make, and an `Encoder` takes. Blocks are made on demand, so a table is never whole in
 * memory.
 */
export interface Table {
  columns: ExportColumn[];
  blocks: AsyncIterable<RowBlock>;
}

export const COLUMNS = {
  run: { name: 'run', type: 'text' },
  rank: { name: 'rank', type: 'integer', isOptional: true },
  wallTime: { name: 'wall_time', type: 'double' },
  name: { name: 'name', type: 'text' },
  step: { name: 'step', type: 'integer' },
  value: { name: 'value', type: 'double' },
} as const satisfies Record<string, ExportColumn>;

export const BLOCK_ROWS = 4096;

export function areNumbers(cells: Cells): cells is Numbers {
  return typeof cells === 'object' && cells !== null;
}

/** A file format. The bytes that it returns are the caller's to keep. */
export interface Encoder {
  /** Returns the file's next bytes, once there are enough to be worth writing. */
  add(block: RowBlock): Uint8Array | undefined;
  finish(): Uint8Array;
}
