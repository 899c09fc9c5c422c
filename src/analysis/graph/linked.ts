import type { GraphNode, Pausing } from '../../format/graph/graph';

export interface Link {
  from: number;
  output: number;
  isControl: boolean;
}

/** Nodes with distinct names, which refer to each other by index. */
export interface LinkedGraph {
  nodes: GraphNode[];
  indexOf: Map<string, number>;
  /** For each node, without the inputs that name no node. */
  inputs: Link[][];
  /** For each node, the distinct nodes that it feeds. */
  consumers: number[][];
}

export function* linkNodes(written: readonly GraphNode[]): Pausing<LinkedGraph> {
  const graph: LinkedGraph = { nodes: [], indexOf: new Map(), inputs: [], consumers: [] };
  const { nodes, indexOf, inputs, consumers } = graph;
  for (const node of written) {
    const known = indexOf.get(node.name);
    // ONNX has a model's output twice: as a variable, and as the operator that makes it.
    if (known === undefined) indexOf.set(node.name, nodes.push(node) - 1);
    else if (node.inputs.length > 0) nodes[known] = node;
    inputs[nodes.length - 1] ??= [];
    consumers[nodes.length - 1] ??= [];
    yield;
  }
  for (const node of written) {
    for (const { name, output, isControl } of node.inputs) {
      // A model that was converted from TensorFlow has the number in the node's name.
      const from = indexOf.get(name) ?? indexOf.get(`${name}:${output}`);
      if (from !== undefined) inputs[indexOf.get(node.name) ?? 0].push({ from, output, isControl });
    }
    yield;
  }
  for (const [to, links] of inputs.entries()) {
    for (const { from } of links) if (consumers[from].at(-1) !== to) consumers[from].push(to);
    yield;
  }
  return graph;
}

export const edgeCountOf = ({ consumers }: LinkedGraph): number =>
  consumers.reduce((sum, { length }) => sum + length, 0);

/** Empty where it is unknown. */
export function shapeOn({ nodes }: LinkedGraph, { from, output, isControl }: Link): string {
  const { shapes } = nodes[from];
  return isControl ? '' : (shapes[output < 0 && shapes.length === 1 ? 0 : output] ?? '');
}
