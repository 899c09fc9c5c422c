import type { GraphNode, NodeInput, Pausing } from '../../format/graph/graph';

// An ONNX operator is logged under the name of its first output, which PyTorch's exporter makes `Split_output_0`. An
// input that is a later output, `Split_output_2`, therefore names no node.

export const FIRST_OUTPUT = /_output_0$/;
const LATER_OUTPUT = /^(.*_output_)([1-9]\d{0,5})$/s;

/** Points such inputs at their operator. */
export function* withLaterOutputsNamed(nodes: readonly GraphNode[]): Pausing<readonly GraphNode[]> {
  if (!nodes.some(({ name }) => FIRST_OUTPUT.test(name))) return nodes;
  const names = new Set(nodes.map(({ name }) => name));
  const named = (input: NodeInput): NodeInput => {
    const [, stem, output] = (!names.has(input.name) && LATER_OUTPUT.exec(input.name)) || [];
    return stem ? { ...input, name: `${stem}0`, output: Number(output) } : input;
  };
  const result: GraphNode[] = [];
  for (const node of nodes) {
    result.push({ ...node, inputs: node.inputs.map(named) });
    yield;
  }
  return result;
}
