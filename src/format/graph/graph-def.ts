import { textOf } from '../bytes';
import { GRAPH_DEF_PATHS, NODE_FIELD } from '../decode/kinds/graph';
import { readerOf } from '../decode/protobuf-runtime';
import { messagesAt } from '../decode/wire-fields';
import { FunctionDef, NodeDef } from '../generated/graph-messages.js';
import { LIMITS } from '../limits';
import { attributesOf, SHAPES_ATTRIBUTE, textOfShape, typeText } from './attributes';
import {
  type GraphFunction,
  type GraphNode,
  MAX_NAME_LENGTH,
  type NodeInput,
  pastTheLimit,
  type Pausing,
  type WrittenNodes,
} from './graph';

// Reads TensorFlow's `GraphDef`, which PyTorch and ONNX graphs are logged as too. Each node is decoded by itself, so that
// a damaged one costs no other, and the work can pause between them.

const FUNCTION_PATH = [2, 1];
const FUNCTION_NODE_FIELD = 3;

const nameIn = (bytes: Uint8Array | null | undefined): string => textOf(bytes?.subarray(0, MAX_NAME_LENGTH));

/** `name`, `name:2` or `^name`. */
function inputOf(text: string): NodeInput {
  const [, mark, name, output] = /^(\^?)(.*?)(?::(\d+))?$/s.exec(text) ?? [];
  return { name, output: Number(output ?? 0), isControl: mark !== '' };
}

/** In a function it is `name:list:2`, which counts within one of the op's lists of outputs. Only the op knows their order. */
function innerInputOf(text: string): NodeInput {
  const [, name, list, place] = /^(.*):(\w+):(\d+)$/s.exec(text) ?? [];
  return name ? { name, output: list === 'output' ? Number(place) : -1, isControl: false } : inputOf(text);
}

function nodeOf(encoded: Uint8Array, readInput: (text: string) => NodeInput): GraphNode {
  const { name, op, input, attr } = NodeDef.decode(readerOf(encoded));
  const node: GraphNode = {
    name: nameIn(name),
    op: nameIn(op),
    inputs: input.map((each) => readInput(nameIn(each))),
    shapes: [],
    attributes: () => attributesOf(NodeDef.decode(readerOf(encoded))),
  };
  for (const { key, value } of attr) {
    const { list, shape, type, func } = value ?? {};
    if (list?.shape?.length && nameIn(key) === SHAPES_ATTRIBUTE) node.shapes = list.shape.map(textOfShape);
    if (shape && node.op === 'Placeholder' && node.shapes.length === 0 && shape.dim?.length)
      node.shapes = [textOfShape(shape)];
    if (type && (node.op === 'Placeholder' || node.op === '_Arg') && typeText(type) === 'resource')
      node.isHandle = true;
    for (const called of func ? [func] : (list?.func ?? []))
      (node.calls ??= []).push([nameIn(key), nameIn(called.name)]);
  }
  return node;
}

/** Keeps the counts that the limits and the messages need, over a graph and its functions. */
class NodeReader {
  damagedNodes = 0;
  limit?: string;
  private nodes = 0;
  private inputs = 0;

  *read(message: Uint8Array, field: number, readInput: typeof inputOf, into: GraphNode[]): Pausing<void> {
    for (const encoded of messagesAt(message, [field])) {
      if (!this.admits(1)) return;
      try {
        into.push(nodeOf(encoded, readInput));
        this.inputs += into[into.length - 1].inputs.length;
      } catch {
        this.damagedNodes++;
      }
      yield;
    }
  }

  admits(nodes: number): boolean {
    if ((this.nodes += nodes) > LIMITS.graphNodes) this.limit ??= pastTheLimit(LIMITS.graphNodes, 'nodes');
    if (this.inputs > LIMITS.graphEdges) this.limit ??= pastTheLimit(LIMITS.graphEdges, 'edges');
    return !this.limit;
  }
}

function* readFunctions(graphDef: Uint8Array, reader: NodeReader, into: Map<string, GraphFunction>): Pausing<void> {
  for (const encoded of messagesAt(graphDef, FUNCTION_PATH)) {
    const { signature, ret } = FunctionDef.decode(readerOf(encoded));
    const [inputs, outputs] = [signature?.inputArg ?? [], signature?.outputArg ?? []];
    if (!reader.admits(1 + inputs.length)) return;
    const nodes = inputs.map(({ name, type }): GraphNode => {
      const dtype = typeText(type ?? 0);
      const attributes: GraphNode['attributes'] = () => [['dtype', dtype]];
      return { name: nameIn(name), op: 'Argument', inputs: [], shapes: [], isHandle: dtype === 'resource', attributes };
    });
    yield* reader.read(encoded, FUNCTION_NODE_FIELD, innerInputOf, nodes);
    const returned = new Map(ret.map(({ key, value }) => [nameIn(key), nameIn(value)]));
    const returns = outputs.map(({ name }) => innerInputOf(returned.get(nameIn(name)) ?? ''));
    into.set(nameIn(signature?.name), { argumentCount: inputs.length, nodes, returns });
    yield;
  }
}

export function withinScope(scope: string, node: GraphNode): GraphNode {
  const inputs = node.inputs.map((input) => ({ ...input, name: `${scope}/${input.name}` }));
  return { ...node, name: `${scope}/${node.name}`, inputs };
}

/** Gives what is sound of any bytes. */
export function* decodeGraphDefs(source: keyof typeof GRAPH_DEF_PATHS, bytes: Uint8Array): Pausing<WrittenNodes> {
  const [reader, functions] = [new NodeReader(), new Map<string, GraphFunction>()];
  const graphs: GraphNode[][] = [];
  const problems: string[] = [];
  try {
    for (const graphDef of messagesAt(bytes, GRAPH_DEF_PATHS[source])) {
      if (graphs.length > 0 && !reader.admits(1)) break;
      graphs.push([]);
      yield* reader.read(graphDef, NODE_FIELD, inputOf, graphs[graphs.length - 1]);
      yield* readFunctions(graphDef, reader, functions);
    }
  } catch {
    problems.push('The graph is damaged, so only what comes before the damage is drawn.');
  }
  if (reader.damagedNodes > 0) problems.push(`Damaged nodes that are left out: ${reader.damagedNodes}.`);
  if (reader.limit) problems.push(reader.limit);
  // The graphs of one trace use the same names.
  const nodes = graphs.flatMap((own, at) =>
    graphs.length > 1 ? own.map((node) => withinScope(`graph_${at + 1}`, node)) : own,
  );
  const isTraced = nodes.some(({ op }) => op === 'IO Node' || op.startsWith('aten::'));
  return { writer: isTraced ? 'pytorch' : 'other', nodes, functions, problems };
}
