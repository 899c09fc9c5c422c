import { expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { summaryRecord } from '../../format/encode/events';
import { START_TIME } from '../../format/testing/write-log';
import { type MeshPlan, meshValues, TETRAHEDRON } from '../../format/testing/write-mesh';
import { LAST_FRAME } from '../../protocol/items';
import { inspect } from '../inspect';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';

const logOf = (...steps) =>
  new MemoryLogdir({
    tfevents: joinBytes(steps.map(([step, values]) => summaryRecord(START_TIME + step, step, values))),
  });

async function meshIn(logs: MemoryLogdir, sample = 0, frame = LAST_FRAME) {
  const client = await new TestClient(memoryService({ logs })).settle();
  expect(client.catalog.tags).toMatchObject([{ name: 'shape', kind: 'mesh' }]);
  return client.ask('mesh', { tag: 'shape', run: client.catalog.runs[0].id, frame, sample });
}

const meshOf = (plan: MeshPlan, sample = 0) => meshIn(logOf([0, meshValues('shape', plan)]), sample);

it('joins parts from several events by their name, also where only the first of a tag has metadata', async () => {
  const first = meshValues('shape', TETRAHEDRON);
  const later = meshValues('shape', {
    vertices: [
      [
        [0, 0, 0],
        [2, 0, 0],
        [0, 3, 0],
      ],
    ],
    faces: [[[2, 1, 0]]],
  });
  const logs = logOf([0, first], ...later.map(({ tag, tensor }) => [5, [{ tag, tensor }]]));
  expect(await meshIn(logs)).toMatchObject({
    faces: Uint32Array.of(2, 1, 0),
    bounds: { max: [2, 3, 0] },
    problems: [],
  });
  expect((await meshIn(logs, 0, { step: 0, nth: 0 })).faces).toHaveLength(12);
  expect((await inspect(await loaded(logs))).meshes).toEqual([
    { dir: '.', name: 'shape', step: 0, sample: 0, vertices: 4, faces: 4 },
    { dir: '.', name: 'shape', step: 5, sample: 0, vertices: 3, faces: 1 },
  ]);
});

it('gives each sample of a batch its own points, and colours that are fractions their full range', async () => {
  const mesh = await meshOf({ vertices: [[[1, 2, 3]], [[4, 5, 6]]], colors: [[[0, 0, 0]], [[1, 0.5, 0]]] }, 1);
  expect(mesh).toMatchObject({
    positions: Float32Array.of(4, 5, 6),
    colors: Uint8Array.of(255, 128, 0),
    faces: undefined,
  });
});

it('draws what is sound of a mesh, and counts the rest', async () => {
  const mesh = await meshOf({
    vertices: [[[NaN, 0, 0], ...TETRAHEDRON.vertices[0]]],
    faces: [
      [
        [1, 2, 3],
        [0, 1, 2],
        [1, 2, 5],
        [-1, 2, 3],
        [1.5, 2, 3],
      ],
    ],
    colors: [[[255, 0, 0]]],
  });
  expect(mesh).toMatchObject({ faces: Uint32Array.of(0, 1, 2), colors: undefined });
  expect(mesh.problems).toEqual([
    'Left out, as not finite: 1 of 5 vertices.',
    'Left out: 4 of 5 faces, with an index that names no vertex. Indices go from 0 to 4.',
    'Its colours are not used: it has 1, and needs one for each of 5 vertices.',
  ]);
});

it('reads a cloud with more numbers than another tensor may have', async () => {
  const [value] = meshValues('shape', TETRAHEDRON);
  const tensorContent = new Uint8Array(new Float32Array(3 * 700_000).fill(2).buffer);
  const tensor = {
    ...value.tensor,
    floatVal: [],
    tensorContent,
    tensorShape: { dim: [1, 700_000, 3].map((size) => ({ size })) },
  };
  const { positions, problems } = await meshIn(logOf([0, [{ ...value, tensor }]]));
  expect([positions.length, problems]).toEqual([2_100_000, []]);
});
