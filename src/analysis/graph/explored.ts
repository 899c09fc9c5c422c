import type { GraphSource } from '../../format/decode/summary';
import { decodeGraph } from '../../format/graph/decode-graph';
import type { Pausing, WrittenNodes } from '../../format/graph/graph';
import { asidesOf } from './asides';
import { withCallsInlined } from './inline-calls';
import { type LinkedGraph, linkNodes } from './linked';
import { withLaterOutputsNamed } from './onnx-outputs';
import { type ScopeTree, scopeTreeOf } from './scope-tree';

/** A graph that is ready for pictures, searches and details. */
export interface ExploredGraph extends LinkedGraph, ScopeTree, Pick<WrittenNodes, 'writer' | 'problems'> {
  /** How many nodes are set aside, or would be if all were not shown. */
  asideCount: number;
}

export function* exploreGraph(source: GraphSource, bytes: Uint8Array, showsAll: boolean): Pausing<ExploredGraph> {
  const { nodes, writer, problems } = yield* withCallsInlined(yield* decodeGraph(source, bytes));
  const graph = yield* linkNodes(yield* withLaterOutputsNamed(nodes));
  const asides = yield* asidesOf(graph, writer);
  // Constants come first in a trace, whichever call they belong to.
  const splitsCalls = writer === 'pytorch' && !showsAll;
  const tree = yield* scopeTreeOf(graph.nodes, (node) => showsAll || !asides[node], writer, splitsCalls);
  return { ...graph, ...tree, writer, problems, asideCount: asides.reduce((sum, flag) => sum + flag, 0) };
}
