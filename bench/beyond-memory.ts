import { runWithPeak } from './command';
import { against, printTable, spread } from './figures';
import { servedLoad } from './served';
import { spikeOf, warmCache, type Workload } from './workloads';

const BUDGET = ['--max-memory', '256MB'];
const PEAK_MB = 700;

async function check(logs: Workload): Promise<{ ms: number; peakMb: number }> {
  const { stdout, ms, peakMb } = await runWithPeak(['check', logs.dir, '--json', ...BUDGET]);
  const { groups, findings } = JSON.parse(stdout);
  const { run, step } = spikeOf(logs);
  const isPlanted = (found) =>
    `${found.ranks}` === `${run}` && found.step === step && found.tags[0] === logs.tagNames[0];
  if (groups[0]?.ranks.length !== logs.runs || findings.length !== 1 || !isPlanted(findings[0]))
    throw new Error(`check did not find just the spike of rank ${run} at step ${step}:\n${stdout}`);
  return { ms, peakMb };
}

/** One round, each command with an empty cache. The server's peak includes a query that reads every point. */
export async function benchBeyondMemory(logs: Workload): Promise<void> {
  console.error(`${logs.name} with ${BUDGET.join(' ')}`);
  warmCache(logs);
  const results = { check: await check(logs), serve: await servedLoad(logs, { args: BUDGET }) };
  printTable(
    `${logs.name} with ${BUDGET.join(' ')}`,
    ['Command', 'Time', 'Peak resident size'],
    Object.entries(results).map(([name, { ms, peakMb }]) => [
      name,
      spread([ms], 'ms'),
      against([peakMb], 'MB', PEAK_MB),
    ]),
  );
}
