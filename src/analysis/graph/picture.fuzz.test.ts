import { ok } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { bytesOf } from '../../format/bytes';
import type { GraphSource } from '../../format/decode/summary';
import { finished } from '../../format/testing/finished';
import { graphDef, type NodePlan, residualNet } from '../../format/testing/write-graph';
import { exploreGraph } from './explored';
import { detailsOf } from './look-up';
import { pictureOf } from './picture';
import type { PictureBox } from './picture-types';

const overlap = (a: PictureBox, b: PictureBox): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** With every scope open, each node that is not set aside has a box of its own, inside the picture. */
function expectSoundPicture(source: GraphSource, bytes: Uint8Array, showsAll = false): void {
  const graph = finished(exploreGraph(source, bytes, showsAll));
  const picture = finished(pictureOf(graph, Object.fromEntries([...graph.byId.keys()].map((id) => [id, true]))));
  const nodes = picture.boxes.filter(({ look }) => look !== 'open');
  ok(nodes.length === picture.nodeCount - (showsAll ? 0 : picture.asideCount));
  ok(new Set(picture.boxes.map(({ id }) => id)).size === picture.boxes.length);
  ok(nodes.every((box, at) => !nodes.slice(at + 1).some((other) => overlap(box, other))));
  ok(
    picture.boxes.every(
      ({ x, y, width, height }) => x >= 0 && y >= 0 && x + width <= picture.width && y + height <= picture.height,
    ),
  );
  ok(picture.edges.every(({ path }) => /^M[-\d. CL]+$/.test(path)));
  const xsOn = (path: string) => path.match(/[-\d.]+/g).flatMap((text, at) => (at % 2 ? [] : Number(text)));
  ok(picture.edges.every(({ path }) => xsOn(path).every((x) => x >= 0 && x <= picture.width)));
  ok(picture.boxes.every(({ id }) => detailsOf(graph, id)));
}

it('draws any nodes, with cycles, repeated names and calls', () => {
  const name = fc
    .array(fc.constantFrom('a', 'b', 'c', ''), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'));
  const input = fc.tuple(fc.constantFrom('', '', '^'), name, fc.constantFrom('', ':1')).map((parts) => parts.join(''));
  const op = fc.constantFrom('Add', 'Add', 'Const', 'PartitionedCall', 'aten::relu', 'IO Node');
  const extras = fc.record({
    shape: fc.array(fc.integer({ min: -1, max: 9 }), { maxLength: 3 }),
    calls: fc.constantFrom('', '', 'f'),
  });
  const node: fc.Arbitrary<NodePlan> = fc.tuple(name, op, fc.array(input, { maxLength: 4 }), extras);
  fc.assert(
    fc.property(
      fc.array(node, { maxLength: 14, size: 'max' }),
      fc.array(node, { maxLength: 2 }),
      fc.boolean(),
      (nodes, f, showsAll) => expectSoundPicture('graph_def', graphDef(nodes, nodes.length % 2 ? { f } : {}), showsAll),
    ),
  );
});

it('draws a graph with any bytes changed', () => {
  const sound = graphDef(residualNet(1), { f: [['Relu', 'Relu', ['x']]] });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 4 }), (changes) => {
      const bytes = Uint8Array.from(sound);
      for (const [at, byte] of changes) bytes[at] = byte;
      expectSoundPicture('graph_def', bytes);
    }),
  );
});

it('draws a Keras model with any JSON in any place', () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const orAny = <Value>(sound: fc.Arbitrary<Value>) =>
    fc.oneof({ arbitrary: sound, weight: 5 }, { arbitrary: fc.jsonValue({ maxDepth: 1 }), weight: 1 });
  const references = orAny(fc.array(fc.tuple(name, fc.nat(1), fc.integer({ min: -1, max: 2 })), { maxLength: 3 }));
  const modelOf = (layer: fc.Arbitrary<unknown>) =>
    fc.record({
      class_name: orAny(fc.constant('InputLayer')),
      inbound_nodes: references,
      config: orAny(
        fc.record(
          {
            name: orAny(name),
            batch_shape: orAny(fc.array(fc.nat())),
            input_layers: references,
            output_layers: references,
            layers: orAny(fc.array(orAny(layer), { maxLength: 3 })),
          },
          { requiredKeys: ['name'] },
        ),
      ),
    });
  fc.assert(
    fc.property(modelOf(modelOf(modelOf(fc.constant({})))), (model) =>
      expectSoundPicture('keras', bytesOf(JSON.stringify(model))),
    ),
  );
});
