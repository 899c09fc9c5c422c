import type { GraphNode, Pausing, WrittenNodes } from '../../format/graph/graph';
import { UNCALLED } from './inline-calls';
import type { LinkedGraph } from './linked';

// Most nodes of a traced graph say nothing of how data flows: constants, look-ups of weights and sizes, and the
// bookkeeping for summaries and checkpoints. They are set aside, and a node's details name those that it uses.

const ASIDE_OPS = new Set([
  ...['prim::Constant', 'prim::GetAttr', 'aten::size', 'onnx::Constant', 'Parameter', 'Constant'],
  ...['Const', 'VarHandleOp', 'ReadVariableOp', 'VarIsInitializedOp', 'IsVariableInitialized', 'NoOp', 'Shape'],
]);
/** With these, TensorFlow and ONNX copy values and work out sizes. */
const PASSING_OPS = new Set([
  ...['Identity', 'Argument', 'Cast', 'StridedSlice', 'Pack'],
  ...['Gather', 'Slice', 'Squeeze', 'Unsqueeze', 'Concat'],
]);
const BOOKKEEPING_SCOPE = /^(save|report_uninitialized_(variables|resources))(_\d+)?\//;

const isAsideItself = ({ name, op, isHandle }: GraphNode): boolean =>
  isHandle ||
  ASIDE_OPS.has(op) ||
  /Summary(V2)?$/.test(op) ||
  BOOKKEEPING_SCOPE.test(name) ||
  name.startsWith(`${UNCALLED}/`);

/** Whether it makes nothing of weight from inputs that are all set aside: a list of sizes, say, or a copy. */
function onlyPassesOn({ op, shapes, inputs }: GraphNode, writer: WrittenNodes['writer']): boolean {
  if (writer !== 'pytorch') return inputs.length > 0 && PASSING_OPS.has(op);
  return (
    op !== 'IO Node' && (inputs.length > 0 || op.startsWith('prim::')) && shapes.every((shape) => shape === 'scalar')
  );
}

/** 1 for each node that is set aside. A graph that has nothing else keeps all. */
export function* asidesOf({ nodes, inputs }: LinkedGraph, writer: WrittenNodes['writer']): Pausing<Uint8Array> {
  const asides = new Uint8Array(nodes.length);
  if (writer === 'keras') return asides;
  nodes.forEach((node, at) => (asides[at] = Number(isAsideItself(node))));
  for (const [at, node] of nodes.entries()) {
    if (onlyPassesOn(node, writer) && inputs[at].every(({ from }) => asides[from])) asides[at] = 1;
    yield;
  }
  return asides.includes(0) ? asides : asides.fill(0);
}
