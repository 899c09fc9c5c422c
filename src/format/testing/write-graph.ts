import { bytesOf } from '../bytes';
import { Event } from '../decode/proto';
import { Writer } from '../decode/protobuf-runtime';
import { key } from '../decode/wire-fields';
import { FunctionDef, NodeDef } from '../generated/graph-messages.js';
import { SHAPES_ATTRIBUTE } from '../graph/attributes';
import { frameRecord } from '../records/records';

export interface NodeExtras {
  shape?: number[];
  device?: string;
  /** The function that it calls. */
  calls?: string;
  /** TensorFlow's number for its type. */
  type?: number;
}

export type NodePlan = [name: string, op: string, inputs?: string[], extras?: NodeExtras];

/** It has one argument, `x`, and gives the first output of its last node. */
export type FunctionPlans = Record<string, NodePlan[]>;

function nodeBytes([name, op, inputs = [], { shape, device = '', calls, type } = {}]: NodePlan): Uint8Array {
  const shapes = shape && { list: { shape: [{ dim: shape.map((size) => ({ size })) }] } };
  const attr = [
    ...(shapes ? [{ key: bytesOf(SHAPES_ATTRIBUTE), value: shapes }] : []),
    ...(type ? [{ key: bytesOf('T'), value: { type } }] : []),
    ...(calls ? [{ key: bytesOf('f'), value: { func: { name: bytesOf(calls) } } }] : []),
  ];
  const texts = { name: bytesOf(name), op: bytesOf(op), input: inputs.map(bytesOf), device: bytesOf(device) };
  return NodeDef.encode({ ...texts, attr }).finish();
}

export function graphDef(nodes: NodePlan[], functions: FunctionPlans = {}): Uint8Array {
  const writer = Writer.create();
  for (const node of nodes) writer.uint32(key(1, 2)).bytes(nodeBytes(node));
  for (const [name, body] of Object.entries(functions)) {
    const own = FunctionDef.encode({
      signature: {
        name: bytesOf(name),
        inputArg: [{ name: bytesOf('x'), type: 1 }],
        outputArg: [{ name: bytesOf('y') }],
      },
      ret: [{ key: bytesOf('y'), value: bytesOf(`${body.at(-1)?.[0]}:output:0`) }],
    });
    for (const node of body) own.uint32(key(3, 2)).bytes(nodeBytes(node));
    writer.uint32(key(2, 2)).fork().uint32(key(1, 2)).bytes(own.finish()).ldelim();
  }
  return writer.finish();
}

export const graphRecord = (wallTime: number, nodes: NodePlan[]): Uint8Array =>
  frameRecord(Event.encode({ wallTime, graphDef: graphDef(nodes) }).finish());

/** As PyTorch traces a model of residual blocks, each of which calls one ReLU twice. A block has 7 nodes. */
export function residualNet(blocks: number, device = ''): NodePlan[] {
  const extras = { shape: [2, 8], device };
  const nodes: NodePlan[] = [['input/x', 'IO Node', [], extras]];
  for (let at = 0; at < blocks; at++) {
    const [before, block] = [nodes[nodes.length - 1][0], `Net/Block[${at}]`];
    const [one, weight, linear] = ['1', 'weight/weight.1', 'input.1'].map((name) => `${block}/Linear[fc]/${name}`);
    nodes.push(
      [one, 'prim::Constant'],
      [weight, 'prim::GetAttr', ['never/written']],
      [linear, 'aten::linear', [before, weight], extras],
      [`${block}/ReLU[relu]/2`, 'aten::relu', [linear], extras],
      [`${block}/3`, 'aten::add', [`${block}/ReLU[relu]/2`, before, one], extras],
      [`${block}/4`, 'aten::mul', [`${block}/3`, one], extras],
      [`${block}/ReLU[relu]/5`, 'aten::relu', [`${block}/4`], extras],
    );
  }
  return [...nodes, ['output/output.1', 'IO Node', [nodes[nodes.length - 1][0]], extras]];
}
