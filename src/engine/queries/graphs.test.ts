import { expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { graphRecord, residualNet } from '../../format/testing/write-graph';
import { span, START_TIME } from '../../format/testing/write-log';
import { inspect } from '../inspect';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';

async function graphsIn(logs: MemoryLogdir) {
  const client = await new TestClient(memoryService({ logs })).settle();
  expect(client.catalog.tags).toMatchObject([{ name: 'Graph', kind: 'graph' }]);
  return { client, graphs: await client.ask('graphs', { runs: client.catalog.runs.map(({ id }) => id) }) };
}

it('lists one graph for ranks that differ only in their device, and another for the rank that differs', async () => {
  const logOf = (rank: number) => graphRecord(START_TIME, residualNet(rank === 7 ? 2 : 1, `cuda:${rank}`));
  const logs = new MemoryLogdir(Object.fromEntries(span(0, 512).map((rank) => [`gpu_${rank}/tfevents`, logOf(rank)])));
  const { graphs } = await graphsIn(logs);
  expect(graphs.map(({ runs }) => runs.length)).toEqual([511, 1]);
});

it('draws and counts the graph that was written last', async () => {
  const logs = new MemoryLogdir({
    'tfevents.1': graphRecord(START_TIME, residualNet(1)),
    'tfevents.2': joinBytes([graphRecord(START_TIME + 5, residualNet(2)), graphRecord(START_TIME + 6, residualNet(3))]),
    'tfevents.3': graphRecord(START_TIME + 9, []),
  });
  const { client, graphs } = await graphsIn(logs);
  const picture = await client.ask('graphPicture', {
    run: graphs[0].runs[0],
    id: graphs[0].id,
    showsAll: false,
    scopes: {},
  });
  expect([graphs.length, picture.nodeCount]).toEqual([1, 23]);
  expect((await inspect(await loaded(logs))).graphs).toEqual([{ dir: '.', source: 'graph_def', nodes: 23, edges: 28 }]);
});
