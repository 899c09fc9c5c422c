import { runCommand } from './command';
import { against, printTable, spread } from './figures';
import { servedLoad } from './served';
import { spikeOf, warmCache, type Workload } from './workloads';

const BUDGET = ['--max-memory', '256MB'];
const PEAK_MB = 700;
const REPORT_PEAK = ['--import', new URL('report-peak.js', import.meta.url).href];

async function check(logs: Workload): Promise<{ ms: number; peakMb: number }> {
  const { stdout, stderr, ms } = await runCommand(['check', logs.dir, '--json', ...BUDGET], { nodeArgs: REPORT_PEAK });
  const { groups, findings } = JSON.parse(stdout);
  const { run, step } = spikeOf(logs);
  const isPlanted = (found) =>
    `${found.ranks}` === `${run}` && found.step === step && found.tags[0] === logs.tagNames[0];
  if (groups[0]?.ranks.length !== logs.runs || findings.length !== 1 || !isPlanted(findings[0]))
    throw new Error(`check did not find just the spike of rank ${run} at step ${step}:\n${stdout}`);
  return { ms, peakMb: Number(/^Peak: (\d+) bytes$/m.exec(stderr)[1]) / 1e6 };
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
