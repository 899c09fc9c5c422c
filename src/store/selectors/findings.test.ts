import { expect, it } from 'vitest';
import { severityOf } from '../../analysis/findings/finding';
import { reportOn } from '../../engine/findings/report';
import { loaded, MemoryLogdir } from '../../engine/testing/memory-logdir';
import { scalarLog, span } from '../../format/testing/write-log';
import { useStore } from '../store';
import { selectAllClear, selectFindingRows } from './findings';

const stateWith = (parts) => ({ ...useStore.getInitialState(), ...parts });

it('lists a sweep of 200 runs in a few rows, the worst first', () => {
  const findings = span(0, 200).map((run) => {
    const kind = run === 77 ? 'non-finite' : (['slowdown', 'loss-spike', 'overfits'] as const)[run % 3];
    return { kind, groupId: `0:${run}`, ranks: [], tags: [`tag ${run % 20}`], severity: severityOf(kind, run / 100) };
  });
  const rows = selectFindingRows(stateWith({ findings }));
  expect(rows.map((row) => `${row[0].kind} ${row[0].groupId} ${row.length}`)).toEqual([
    'non-finite 0:77 1',
    'loss-spike 0:199 67',
    'slowdown 0:198 67',
    'overfits 0:197 65',
  ]);
});

it.each([
  [
    { gpu_0: 12, gpu_1: 12 },
    'The logs are too short to compare ranks: that takes 15 points of a tag. No value turns NaN.',
  ],
  [{ gpu_0: 50, gpu_1: 50 }, 'No rank stands out. No NaN, loss spike, divergence, slowdown, stall or leak.'],
  [{ a: 12 }, 'The logs are too short to judge for spikes or slowdowns. No value turns NaN.'],
  [
    { a: 50, b: 50, c: 5 },
    'No NaN, loss spike, divergence, slowdown, stall or leak in 2 jobs. 1 more job, too short to judge, had no NaN.',
  ],
])('says what was checked in %o', async (lengths, text) => {
  const logs = Object.entries(lengths).map(([run, points]) => [`${run}/tfevents`, scalarLog(span(0, points))]);
  const { dataset } = await loaded(new MemoryLogdir(Object.fromEntries(logs)));
  const { jobs } = await reportOn(dataset);
  expect(selectAllClear(stateWith({ catalog: dataset.catalog, jobs })).text).toBe(text);
});
