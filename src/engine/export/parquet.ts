import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { areNumbers, type RowBlock, type Cells, type ExportColumn, type Encoder } from './rows';

/** A row group is held as plain values until it is written, so its size bounds the memory. */
const GROUP_CELLS = 400_000;
/** Each group adds an entry per column to the footer, which a table of thousands of tags must not drown in. */
const MIN_GROUP_ROWS = 256;
const MAX_INT64 = 2n ** 63n - 1n;

const TYPES = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  double: { type: 'DOUBLE' },
} as const;

type Value = string | number | bigint | null;

export class ParquetEncoder implements Encoder {
  private readonly bytes = new ByteWriter();
  private readonly writer: ParquetWriter;
  private group: Value[][];

  constructor(private readonly columns: readonly ExportColumn[]) {
    const fields = columns.map(({ name, type, isOptional }): SchemaElement => {
      return { name, ...TYPES[type], repetition_type: isOptional ? 'OPTIONAL' : 'REQUIRED' };
    });
    const schema = [{ name: 'root', num_children: fields.length }, ...fields];
    this.writer = new ParquetWriter({ writer: this.bytes, schema });
    this.group = columns.map(() => []);
  }

  add({ rows, cells }: RowBlock): Uint8Array | undefined {
    this.columns.forEach((column, index) => append(this.group[index], column, cells[index], rows));
    if (this.group[0].length < Math.max(MIN_GROUP_ROWS, GROUP_CELLS / this.columns.length)) return undefined;
    this.writeGroup();
    return this.take();
  }

  finish(): Uint8Array {
    if (this.group[0].length > 0) this.writeGroup();
    void this.writer.finish();
    return this.take();
  }

  private writeGroup(): void {
    // A dictionary of measurements costs time and saves nothing.
    const columnData = this.columns.map(({ name, type }, index) => ({
      name,
      data: this.group[index],
      encoding: type === 'double' ? ('PLAIN' as const) : undefined,
    }));
    void this.writer.write({ columnData, rowGroupSize: this.group[0].length });
    this.group = this.columns.map(() => []);
  }

  /** The writer counts the file's offset apart from its buffer's, so the buffer can start over. */
  private take(): Uint8Array {
    const chunk = this.bytes.getBytes().slice();
    this.bytes.index = 0;
    return chunk;
  }
}

function append(target: Value[], { type }: ExportColumn, cells: Cells, rows: number): void {
  const convert = type === 'integer' ? toInt64 : Number;
  if (areNumbers(cells)) {
    for (let row = 0; row < rows; row++) target.push(cells.present?.[row] === 0 ? null : convert(cells.values[row]));
  } else {
    const value = typeof cells === 'number' ? convert(cells) : cells;
    for (let row = 0; row < rows; row++) target.push(value);
  }
}

/** The largest steps round up to 2^63 as doubles, which is one too many. */
function toInt64(value: number): bigint {
  return value < 2 ** 63 ? BigInt(value) : MAX_INT64;
}
