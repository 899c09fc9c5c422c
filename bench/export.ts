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

/** The load is that of `inspect`, which writes no cache, so the ratio is of an export that writes none. */
export async function benchParquet(rounds: number): Promise<void> {
  const long = workload('long');
  const timeExport = async (...flags: string[]): Promise<number> =>
    (await withFolder((dir) => runCommand(['export', long.dir, '--out', path.join(dir, 'all.parquet'), ...flags]))).ms;
  const [loads, exports, caching] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    warmCache(long);
    loads.push((await runCommand(['inspect', long.dir])).ms);
    exports.push(await timeExport('--no-cache'));
    caching.push(await timeExport());
  }
  const ratio = `${(median(exports) / median(loads)).toFixed(1)} (target 3)`;
  printTable(
    'Parquet export of long',
    ['The load', 'The export, with its load', 'Ratio', 'Also filling an empty cache'],
    [[spread(loads, 'ms'), spread(exports, 'ms'), ratio, spread(caching, 'ms')]],
  );
}
