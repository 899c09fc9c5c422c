import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { PYTHON, python } from '../e2e/support/python';
import { runCommand, withFolder } from './command';
import { median, printTable, spread } from './figures';
import { BENCH_DIR, warmCache, workload } from './workloads';

export async function benchExport(rounds: number): Promise<void> {
  const { dir, runs, tags, steps } = workload('long-tenth');
  const out = path.join(BENCH_DIR, 'export.csv');
  const timed = async (write: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await write();
    const ms = performance.now() - start;
    const rows = readFileSync(out, 'utf8').trimEnd().split('\n').length - 1;
    rmSync(out);
    if (rows !== runs * tags * steps) throw new Error(`An export has ${rows} rows`);
    return ms;
  };
  const ours = [];
  for (let round = 0; round < rounds; round++)
    ours.push(await timed(() => runCommand(['export', dir, '--force', '--out', out])));
  // Once, since it takes a minute.
  const theirs = existsSync(PYTHON)
    ? [await timed(() => python([path.join(import.meta.dirname, 'export-with-tensorboard.py'), dir, out]))]
    : [];
  const faster =
    theirs.length > 0 ? `${(theirs[0] / median(ours)).toFixed(0)} times (target 10)` : 'TensorBoard is not installed';
  printTable(
    'CSV export of long-tenth',
    ['rankboard export', 'EventAccumulator', 'Faster by'],
    [[spread(ours, 'ms'), spread(theirs, 'ms'), faster]],
  );
}

/** The load is that of `inspect`, which reads and checks every record, and writes no cache. */
export async function benchParquet(rounds: number): Promise<void> {
  const long = workload('long');
  const [loads, exports] = [[], []];
  for (let round = 0; round < rounds; round++) {
    warmCache(long);
    loads.push((await runCommand(['inspect', long.dir])).ms);
    exports.push(
      (await withFolder((dir) => runCommand(['export', long.dir, '--out', path.join(dir, 'all.parquet')]))).ms,
    );
  }
  printTable(
    'Parquet export of long',
    ['The load', 'The export, with its load', 'Ratio'],
    [[spread(loads, 'ms'), spread(exports, 'ms'), `${(median(exports) / median(loads)).toFixed(1)} (target 3)`]],
  );
}
