import { parseArgs } from 'node:util';
import { JOB_FAULTS, TRAPS, wrongSeeds } from './scenarios';
import { type Outcome, runTrials, type SOURCES } from './trials';

/** The thresholds were chosen on seeds below 1,000, so the rates come from others. */
const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1000000' }, jobs: { type: 'string', default: '1000' } },
});
const [seed, jobs] = [Number(values.seed), Number(values.jobs)];
if (!Number.isInteger(seed) || !Number.isInteger(jobs) || jobs < 1) {
  console.error('Usage: npm run rates -- [--seed FIRST_SEED] [--jobs COUNT], both whole numbers.');
  process.exit(2);
}

const counts = { recorded: jobs, generated: jobs, '512 ranks': Math.ceil(jobs / 25) };
const table: Record<string, Record<string, string>> = {};
for (const [source, count] of Object.entries(counts) as [keyof typeof SOURCES, number][]) {
  console.error(`Trying ${count} jobs (${source}), healthy and with each fault.`);
  for (const [outcome, wrong] of Object.entries(runTrials(source, seed, count)) as [Outcome, number[]][]) {
    const [row, hits] = outcome === 'healthy' ? ['false alarm', wrong.length] : [outcome, count - wrong.length];
    (table[row] ??= {})[source] = `${((100 * hits) / count).toFixed(1)}%`;
  }
}
console.table(table);

console.error(`Trying ${jobs} jobs in many styles for each trap and each fault.`);
const shareOf = (count: number): string => `${((100 * count) / jobs).toFixed(1)}%`;
console.table({
  ...Object.fromEntries(
    Object.entries(TRAPS).map(([name, trap]) => [
      name,
      { 'false alarm': shareOf(wrongSeeds(trap, seed, jobs).length) },
    ]),
  ),
  ...Object.fromEntries(
    Object.entries(JOB_FAULTS).map(([name, fault]) => [
      name,
      { found: shareOf(jobs - wrongSeeds(fault, seed, jobs).length) },
    ]),
  ),
});
