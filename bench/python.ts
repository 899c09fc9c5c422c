import { existsSync } from 'node:fs';
import path from 'node:path';
import { PYTHON, python } from '../e2e/support/python';
import { unpackedPackage } from '../e2e/support/python-package';
import { withFolder } from './command';
import { median, printTable, spread } from './figures';
import { warmCache, workload, type Workload } from './workloads';

/** Nanoseconds a point, with an empty cache. */
function timeReading(way: string, logs: Workload): Promise<number> {
  warmCache(logs);
  return withFolder(async (folder) => {
    const env = { ...unpackedPackage(folder), RANKBOARD_CACHE: path.join(folder, 'cache') };
    const printed = await python([path.join(import.meta.dirname, 'time-reading.py'), way, logs.dir], folder, env);
    const [rows, seconds] = printed.split(' ').map(Number);
    if (rows !== logs.runs * logs.tags * logs.steps) throw new Error(`${way} read ${rows} points`);
    return (1e9 * seconds) / rows;
  });
}

export async function benchPython(rounds: number): Promise<void> {
  if (!existsSync(PYTHON)) return console.log('Python is not installed, so rankboard.read is not timed.');
  const ours = [];
  for (let round = 0; round < rounds; round++) ours.push(await timeReading('rankboard', workload('long')));
  // Once, and on a tenth of the points, since all would take minutes.
  const theirs = await timeReading('tensorboard', workload('long-tenth'));
  printTable(
    'Into a DataFrame, per point',
    ['rankboard.read of long', 'EventAccumulator on long-tenth', 'Faster by'],
    [[spread(ours, 'ns'), spread([theirs], 'ns'), `${(theirs / median(ours)).toFixed(0)} times (target 50)`]],
  );
}
