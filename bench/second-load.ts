import { runCommand, withFolder } from './command';
import { printTable, ratio, spread } from './figures';
import { hasPeer, loadInPeer } from './peer';
import { servedLoad } from './served';
import { warmCache, workload, type Workload } from './workloads';

const TO_PEER = 0.35;
const HUGE_TO_LONG = 2.5;

function secondLoads(logs: Workload, rounds: number): Promise<{ ours: number[]; theirs: number[] }> {
  return withFolder(async (cache) => {
    const [ours, theirs] = [[], []];
    warmCache(logs);
    await runCommand(['check', logs.dir], { cache });
    for (let round = 1; round <= rounds; round++) {
      console.error(`${logs.name}, from the cache: round ${round} of ${rounds}`);
      ours.push((await servedLoad(logs, { cache })).ms);
      if (hasPeer && logs.name === 'long') theirs.push((await loadInPeer(logs.dir, 'default')).ms);
    }
    return { ours, theirs };
  });
}

/** Served loads from a cache that `check` has filled. */
export async function benchSecondLoad(rounds: number, withHuge: boolean): Promise<void> {
  const long = await secondLoads(workload('long'), rounds);
  const rows = [
    ['long', spread(long.ours, 'ms'), spread(long.theirs, 'ms'), ratio(long.ours, long.theirs, TO_PEER), ''],
  ];
  if (withHuge) {
    const { ours } = await secondLoads(workload('huge'), rounds);
    rows.push(['huge', spread(ours, 'ms'), '', '', ratio(ours, long.ours, HUGE_TO_LONG)]);
  }
  printTable('Served load, second time', ['Workload', 'Rankboard', 'Peer, default', 'To default', 'To long'], rows);
}
