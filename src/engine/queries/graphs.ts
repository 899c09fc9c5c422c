import { idOfGraph, lastGraphsIn, type WrittenGraph } from '../../model/graphs';
import type { Run } from '../../model/run';
import type { DistinctGraph } from '../../protocol/graphs';

/** A `MetaGraphDef` repeats the graph that is beside it. */
export function graphsOf({ parts }: Run): WrittenGraph[] {
  const graphs = lastGraphsIn(parts.map(({ file }) => file));
  const hasPlain = graphs.some(({ item }) => item.source === 'graph_def');
  return graphs.filter(({ item }) => !hasPlain || item.source !== 'meta_graph_def');
}

export function distinctGraphs(runs: readonly Run[]): DistinctGraph[] {
  const distinct = new Map<string, DistinctGraph>();
  for (const run of runs) {
    for (const graph of graphsOf(run)) {
      const [id, { source, tag }] = [idOfGraph(graph), graph.item];
      const known = distinct.get(id) ?? { id, source, tag, runs: [] };
      if (known.runs.at(-1) !== run.id) known.runs.push(run.id);
      distinct.set(id, known);
    }
  }
  return [...distinct.values()];
}
