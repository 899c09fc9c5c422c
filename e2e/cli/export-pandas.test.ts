import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Engine } from '../../src/engine/engine';
import { exportTable } from '../../src/engine/export/table';
import { Logger } from '../../src/library/node';
import { directoryOf } from '../../src/model/file-names';
import { tagsOfPart } from '../../src/model/run';
import { nodePool } from '../../src/runtime/node/node-pool';
import { openNodeBytes } from '../../src/sources/local/open-node-bytes';
import { nodeSource } from '../../src/sources/node-source';
import { rankboard } from '../support/cli';
import { corpusCases } from '../support/corpus';
import { lacksPython, python } from '../support/python';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();
const TABLES = ['long.csv', 'long.parquet', 'wide.csv', 'wide.parquet'];
const CASES = corpusCases().map((each, index) => ({ ...each, index }));

/** The expected files go by raw directory and tag, and an export by the names shown. */
function shownSeriesOf(engine) {
  const series = new Map();
  for (const { name: run, rank = null, parts } of engine.dataset.runs) {
    for (const part of parts) {
      for (const tag of tagsOfPart(part, 'scalar')) {
        const key = JSON.stringify([run, tag]);
        if (!series.has(key)) series.set(key, { run, rank, tag, raws: new Set() });
        series.get(key).raws.add(JSON.stringify([directoryOf(part.file.path) || '.', part.rawTags?.get(tag) ?? tag]));
      }
    }
  }
  return [...series.values()];
}

function total(rows) {
  const all = (field) => rows.map((row) => row[field]).filter((value) => typeof value === 'number');
  const sum = (field) => all(field).reduce((a, b) => a + b, 0);
  const [minStep, min] = ['minStep', 'min'].map((field) => Math.min(...all(field)) + 0);
  const [maxStep, max] = ['maxStep', 'max'].map((field) => Math.max(...all(field)) + 0);
  return { points: sum('points'), nonFinite: sum('nonFinite'), minStep, maxStep, min, max, sum: sum('sum') };
}

function cellFor(text, table, isTag) {
  if (isTag && table.startsWith('wide') && /^(run|rank|wall_time|step|)$/.test(text)) return `${text}_tag`;
  return table.endsWith('csv') && /^[=+@-]/.test(text) ? `'${text}` : text;
}

describe.skipIf(lacksPython())('pandas', () => {
  const shown = [];
  let figures;

  beforeAll(async () => {
    const folder = newFolder();
    for (const { dir, index } of CASES) {
      const engine = new Engine({ pool: nodePool(), openBytes: openNodeBytes });
      await engine.open(nodeSource(dir)).loaded;
      shown[index] = shownSeriesOf(engine);
      for (const table of TABLES) {
        const [shape, format] = table.split('.');
        await writeFile(
          path.join(folder, `${index}.${table}`),
          exportTable(engine.dataset, { shape, format, latestOnly: false }),
        );
      }
      engine.close();
    }
    figures = JSON.parse(await python([path.join(import.meta.dirname, 'export-figures.py'), folder]));
  }, 600_000);

  it.each(CASES)('reads all four tables of $name to the expected figures', ({ index, expectedPath }) => {
    const expected = JSON.parse(readFileSync(expectedPath, 'utf8')).series.filter(({ kind }) => kind === 'scalar');
    for (const table of TABLES) {
      const read = new Map(figures[`${index}.${table}`].map((row) => [JSON.stringify([row.run, row.name]), row]));
      expect(read.size, table).toBe(shown[index].length);
      expect(total([...read.values()]).points, table).toBe(total(expected).points);
      const byOrigin = new Map();
      for (const { run, rank, tag, raws } of shown[index]) {
        const row = read.get(JSON.stringify([cellFor(run, table, false), cellFor(tag, table, true)]));
        expect(row?.rank, `${table} ${run} ${tag}`).toBe(rank);
        const origin = JSON.stringify([...raws].sort());
        byOrigin.set(origin, [...(byOrigin.get(origin) ?? []), row]);
      }
      for (const [origin, rows] of byOrigin) {
        const raws = JSON.parse(origin);
        const { sum, ...wanted } = total(expected.filter(({ dir, tag }) => raws.includes(JSON.stringify([dir, tag]))));
        const { sum: foundSum, ...found } = total(rows);
        expect(found, `${table} ${origin}`).toEqual(wanted);
        const scale = Math.max(...[sum, wanted.min, wanted.max].filter(Number.isFinite).map(Math.abs));
        expect(Math.abs(foundSum - sum), `${table} ${origin}`).toBeLessThanOrEqual(1e-9 * scale);
      }
    }
  });

  it('finds every point and true bounds in Parquet, however a column is encoded', async () => {
    const cwd = newFolder();
    const logger = new Logger(path.join(cwd, 'logs'));
    // Noise is stored as it is, and uneven steps as differences. Hundreds of names need places of two bytes.
    for (let i = 0; i < 70_000; i++) logger.scalar('a', Math.sin(i), (i * 7919) % 2 ** 29);
    for (let i = 0; i < 300; i++) logger.scalar(`${['\uffe0', '😀', 'b'][i % 3]}${i}`, i, i - 150);
    logger.close();
    for (const out of ['all.parquet', 'all.csv']) await rankboard(['export', 'logs', '--out', out], { cwd });
    const script = `
import pandas, pyarrow.compute as pc, pyarrow.parquet as pq
pandas.testing.assert_frame_equal(
    pandas.read_parquet('all.parquet'), pandas.read_csv('all.csv', float_precision='round_trip'), check_exact=True)
file, kinds = pq.ParquetFile('all.parquet'), set()
for group in range(file.num_row_groups):
    for at, cells in enumerate(file.read_row_group(group).columns):
        chunk = file.metadata.row_group(group).column(at)
        kinds |= {chunk.compression, *chunk.encodings}
        assert {'min': chunk.statistics.min, 'max': chunk.statistics.max} == pc.min_max(cells).as_py()
        assert chunk.statistics.null_count == cells.null_count
print(*sorted(kinds))`;
    expect(await python(['-c', script], cwd)).toBe('DELTA_BINARY_PACKED PLAIN RLE_DICTIONARY SNAPPY UNCOMPRESSED\n');
  });

  it('finds the types and the special values in a Parquet file of several row groups', async () => {
    const cwd = newFolder();
    const logger = new Logger(path.join(cwd, 'logs'));
    for (let step = 0; step < 70_000; step++) logger.scalar('long', step, step);
    [NaN, Infinity, -Infinity, -0].forEach((value, index) => logger.scalar('odd', value, 2 ** 52 + index));
    logger.close();
    await rankboard(['export', 'logs', '--out', 'all.parquet'], { cwd });
    const script = `
import pandas, pyarrow.parquet as pq
file, table = pq.ParquetFile('all.parquet'), pandas.read_parquet('all.parquet')
print(file.num_row_groups > 1, *file.schema_arrow.types)
print(table['rank'].isna().all(), table.value[:-4].tolist() == list(range(70000)), table.step.iloc[-1], *table.value[-4:])`;
    expect((await python(['-c', script], cwd)).trim().split('\n')).toEqual([
      'True string int64 double string int64 double',
      'True True 4503599627370499 nan inf -inf -0.0',
    ]);
  });
});
