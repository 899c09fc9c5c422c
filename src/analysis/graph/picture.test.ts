import { expect, it } from 'vitest';
import { bytesOf } from '../../format/bytes';
import type { GraphSource } from '../../format/decode/summary';
import { finished } from '../../format/testing/finished';
import { graphDef, type NodePlan, residualNet } from '../../format/testing/write-graph';
import { span } from '../../format/testing/write-log';
import { exploreGraph } from './explored';
import { detailsOf, searchGraph } from './look-up';
import { pictureOf } from './picture';
import type { GraphPicture } from './picture-types';

const explored = (bytes: Uint8Array, source: GraphSource = 'graph_def', showsAll = false) =>
  finished(exploreGraph(source, bytes, showsAll));
const drawn = (bytes: Uint8Array, scopes = {}, source?: GraphSource) =>
  finished(pictureOf(explored(bytes, source), scopes));
const namesIn = ({ boxes }: GraphPicture) => boxes.map(({ title, detail }) => `${title} ${detail}`.trim());
const edgesIn = (picture: GraphPicture) =>
  picture.edges.map(({ from, to, isControl }) =>
    [from, to].map((box) => namesIn(picture)[box]).join(isControl ? ' ^ ' : ' > '),
  );

it('opens a PyTorch model at its modules, with shapes, and without constants', () => {
  const picture = drawn(graphDef(residualNet(4)));
  expect(namesIn(picture)).toEqual(['input x', 'Net', 'Block 0', 'Block 1', 'Block 2', 'Block 3', 'output output.1']);
  expect(picture.labels.map(({ text }) => text)).toEqual(Array(5).fill('2×8'));
  expect([picture.nodeCount, picture.asideCount, picture.problems]).toEqual([30, 8, []]);
});

it('draws a module once for each call, so that a shared one makes no loop', () => {
  expect(edgesIn(drawn(graphDef(residualNet(4)), { 'Net/Block[0]/': true })).slice(0, 7)).toEqual([
    'input x > Linear fc',
    'Linear fc > ReLU relu',
    'ReLU relu > add',
    'input x > add',
    'add > mul',
    'mul > ReLU relu, call 2',
    'ReLU relu, call 2 > Block 1',
  ]);
});

it('finds scopes first and hidden nodes last, and names the scopes to open', () => {
  const graph = explored(graphDef(residualNet(2)));
  expect(finished(searchGraph(graph, 'BLOCK[1] linear')).shown).toMatchObject([
    { title: 'Linear', detail: 'fc', within: ['Net/', 'Net/Block[1]/'] },
    { title: 'Constant', within: [] },
    { title: 'GetAttr', within: [] },
  ]);
  expect(detailsOf(graph, 'Net/Block[1]/3')).toMatchObject({
    title: 'aten::add',
    attributes: [['shape', '2×8']],
    inputs: { shown: [{ title: 'ReLU', note: '2×8' }, { detail: 'relu, call 2' }, { title: 'Constant' }] },
    outputs: { total: 1 },
  });
  expect(detailsOf(graph, 'Net/Block[1]/')).toMatchObject({
    inputs: { total: 1 },
    outputs: { shown: [{ title: 'output' }] },
  });
  expect(detailsOf(graph, 'absent')).toBeNull();
});

it('links an ONNX operator’s later outputs, and sets its sums of sizes aside', () => {
  const bytes = graphDef([
    ['x', 'Variable'],
    ['/qkv/Split_output_0', 'Split', ['x']],
    ['/Shape_output_0', 'Shape', ['x']],
    ['/Gather_output_0', 'Gather', ['/Shape_output_0']],
    ['onnx::Concat_7', 'Unsqueeze', ['/Gather_output_0']],
    ['/Slice_1_output_0', 'Slice', ['/qkv/Split_output_2', 'onnx::Concat_7']],
  ]);
  expect(edgesIn(drawn(bytes))).toEqual(['Variable x > Split qkv', 'Split qkv > Slice']);
});

it('sets aside the variables that a traced function takes', () => {
  const bytes = graphDef([
    ['x', '_Arg', [], { type: 1 }],
    ['kernel_resource', '_Arg', [], { type: 20 }],
    ['kernel', 'ReadVariableOp', ['kernel_resource']],
    ['y', 'MatMul', ['x', 'kernel']],
  ]);
  expect(namesIn(drawn(bytes))).toEqual(['_Arg x', 'MatMul y']);
});

it('draws a cycle, a control edge, and a node that has a scope’s name', () => {
  const bytes = graphDef([
    ['a', 'Merge', ['c:1', 'a', 'nobody']],
    ['w', 'Variable'],
    ['w/read', 'Identity', ['w']],
    ['c', 'Switch', ['a', '^w/read']],
  ]);
  expect(edgesIn(drawn(bytes)).sort()).toEqual([
    'Identity read ^ Switch c',
    'Merge a > Switch c',
    'Switch c > Merge a',
    'Variable w > Identity read',
  ]);
});

it('opens a call as a scope with its function’s nodes, and says when one recurs', () => {
  const call = (name: string, input: string, calls: string): NodePlan => [name, 'PartitionedCall', [input], { calls }];
  const bytes = graphDef([['in', 'Placeholder'], call('run', 'in', 'f'), ['out', 'Neg', ['run']]], {
    f: [['run/Relu', 'Relu', ['x']], call('again', 'run/Relu:activations:0', 'f')],
    unused: [['Tanh', 'Tanh', ['x']]],
  });
  const picture = drawn(bytes);
  expect(edgesIn(picture)).toEqual([
    'Placeholder in > Argument x',
    'Argument x > Relu',
    'Relu > PartitionedCall again',
    'PartitionedCall again > PartitionedCall run',
    'PartitionedCall run > Neg out',
  ]);
  expect([picture.asideCount, picture.problems]).toEqual([2, [expect.stringContaining('recur')]]);
});

const layer = (name: string, calls?: unknown[], config = {}) => ({
  class_name: name.startsWith('in') ? 'InputLayer' : 'Layer',
  config: { name, ...config },
  inbound_nodes: calls,
});
const tensor = (name: string) => ({
  class_name: '__keras_tensor__',
  config: { shape: [null, 4], keras_history: [name, 0, 0] },
});

it.each([
  [2, (name: string, value?: string) => [[[name, 0, 0, value ? { value: [value, 0, 0] } : {}]]]],
  [3, (name: string, value?: string) => [{ args: [[tensor(name)]], kwargs: { value: value && tensor(value) } }]],
])('follows the calls of Keras %i into a nested model, and those by keyword', (_, call) => {
  const layers = [
    layer('in', [], { batch_input_shape: [null, 4] }),
    layer('base', call('in'), { layers: [layer('first'), layer('second')] }),
    layer('attend', call('base', 'in')),
  ];
  const json = JSON.stringify({ config: { name: 'model', layers, input_layers: ['in', 0, 0] } });
  const picture = drawn(bytesOf(json), {}, 'keras');
  expect(edgesIn(picture)).toEqual([
    'InputLayer in > Layer first',
    'Layer first > Layer second',
    'Layer second > Layer attend',
    'InputLayer in > Layer attend',
  ]);
  expect(picture.labels.map(({ text }) => text)).toContain('?×4');
});

it('folds 50,000 nodes without scopes into parts, which open down to a node', () => {
  const graph = explored(
    graphDef(span(0, 50_000).map((at): NodePlan => [`n${at}`, 'Add', [`n${at - 1}`, `n${at >> 1}`]])),
  );
  expect(finished(pictureOf(graph, {})).boxes.length).toBeLessThanOrEqual(25);
  const [{ id, within }] = finished(searchGraph(graph, 'n43210')).shown;
  const { boxes, problems } = finished(pictureOf(graph, Object.fromEntries(within.map((scope) => [scope, true]))));
  expect([boxes.some((box) => box.id === id), boxes.length < 200, problems]).toEqual([true, true, []]);
});

it('draws a scope in which everything feeds everything, and counts the edges past the limit', () => {
  const names = span(0, 100).map((at) => `n${at}`);
  const picture = drawn(graphDef(names.map((name, at) => [name, 'Concat', names.slice(0, at)])));
  expect(picture.width).toBeLessThan(1000);
  expect([picture.edges.length, picture.problems]).toEqual([4000, ['Left out, past 4,000 lines: 950 edges.']]);
});

it('draws what comes before damage, and says so', () => {
  const picture = drawn(graphDef(residualNet(2)).slice(0, -5));
  expect([picture.nodeCount, picture.problems]).toEqual([15, [expect.stringContaining('damaged')]]);
});
