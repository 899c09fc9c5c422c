import type { TableOptions } from '../../protocol/requests';
import type { Dataset } from '../dataset';
import { nextTurn } from '../slices';
import { CsvEncoder } from './csv';
import { withFormulas } from './formulas';
import { longTable } from './long';
import type { Table } from './rows';
import { selectSeries } from './selection';
import { wideTable } from './wide';

/** How long an export may keep its thread from answering a query or hearing a cancellation. */
const LONGEST_TURN_MS = 20;

/** The file's bytes, in chunks that the caller may keep or transfer. Throws the signal's reason once it aborts. */
export function exportTable(
  dataset: Dataset,
  options: TableOptions,
  onProgress?: (share: number) => void,
  signal?: AbortSignal,
): AsyncIterable<Uint8Array> {
  const [runs, tags] = [options.runs, options.tags].map((names) => names && new Set(names));
  const chosen = dataset.runs.filter(({ id }) => runs?.has(id) ?? true);
  const logged = selectSeries(chosen, 'scalar', (tag) => tags?.has(tag) ?? true);
  const selection = options.formulas?.length ? withFormulas(logged, dataset, chosen, options.formulas) : logged;
  const table = (options.shape === 'wide' ? wideTable : longTable)(selection, options.latestOnly);
  return encodeTable(table, options.format, onProgress, signal);
}

export async function* encodeTable(
  { columns, blocks }: Table,
  format: TableOptions['format'],
  onProgress?: (share: number) => void,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const encoder = format === 'csv' ? new CsvEncoder(columns) : new (await import('./parquet')).ParquetEncoder(columns);
  let pausedAt = performance.now();
  for await (const block of blocks) {
    signal?.throwIfAborted();
    const chunk = encoder.add(block);
    if (chunk) {
      onProgress?.(block.share);
      yield chunk;
    }
    if (performance.now() - pausedAt > LONGEST_TURN_MS) {
      await nextTurn();
      pausedAt = performance.now();
    }
  }
  signal?.throwIfAborted();
  yield encoder.finish();
  onProgress?.(1);
}
