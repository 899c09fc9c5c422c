import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { PHYSICAL_TYPES, writeColumnChunk } from './parquet-column';
import { areNumbers, type RowBlock, type Cells, type ExportColumn, type Encoder } from './rows';

/** A row group is held until it is written, so its size bounds the memory. */
const GROUP_CELLS = 400_000;
/** Each group adds an entry per column to the footer. With thousands of tags, smaller groups would make that huge. */
const MIN_GROUP_ROWS = 256;

export class ParquetEncoder implements Encoder {
  private readonly bytes = new ByteWriter();
  private readonly writer: ParquetWriter;
  private group: RowBlock[] = [];
  private rows = 0;

  constructor(private readonly columns: readonly ExportColumn[]) {
    const fields = columns.map(({ name, type, isOptional }): SchemaElement => ({
      name,
      type: PHYSICAL_TYPES[type],
      converted_type: type === 'text' ? 'UTF8' : undefined,
      repetition_type: isOptional ? 'OPTIONAL' : 'REQUIRED',
    }));
    const schema = [{ name: 'root', num_children: fields.length }, ...fields];
    this.writer = new ParquetWriter({ writer: this.bytes, schema });
  }

  add(block: RowBlock): Uint8Array | undefined {
    this.group.push({ ...block, cells: block.cells.map(copied) });
    this.rows += block.rows;
    if (this.rows < Math.max(MIN_GROUP_ROWS, GROUP_CELLS / this.columns.length)) return undefined;
    this.writeGroup();
    return this.take();
  }

  finish(): Uint8Array {
    if (this.rows > 0) this.writeGroup();
    void this.writer.finish();
    return this.take();
  }

  private writeGroup(): void {
    const start = this.bytes.offset;
    const columns = this.columns.map((column, index) => {
      const stretches = this.group.map(({ rows, cells }) => ({ rows, cells: cells[index] }));
      return writeColumnChunk(this.bytes, column, stretches);
    });
    this.writer.row_groups.push({
      columns,
      num_rows: BigInt(this.rows),
      total_byte_size: columns.reduce((sum, { meta_data }) => sum + (meta_data?.total_uncompressed_size ?? 0n), 0n),
      total_compressed_size: BigInt(this.bytes.offset - start),
    });
    this.writer.num_rows += BigInt(this.rows);
    [this.group, this.rows] = [[], 0];
  }

  /** The writer counts the file's offset apart from its buffer's, so the buffer can start over. */
  private take(): Uint8Array {
    const chunk = this.bytes.getBytes().slice();
    this.bytes.index = 0;
    return chunk;
  }
}

/** A block's numbers may be a view, which would keep a whole series in memory. */
function copied(cells: Cells): Cells {
  return areNumbers(cells) ? { ...cells, values: new Float64Array(cells.values) } : cells;
}
