import { ok } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { meshValues, TETRAHEDRON } from '../testing/write-mesh';
import { decodeValue, ownPluginOf } from './decode-value';
import { geometryOf, type MeshGeometry } from './mesh-geometry';
import { SummaryValue } from './proto';

function geometryIn(values: Uint8Array[], sample: number): MeshGeometry {
  const meshes = values.flatMap((bytes) => {
    let value: SummaryValue;
    try {
      value = SummaryValue.decode(bytes);
    } catch {
      return [];
    }
    const data = decodeValue(value, ownPluginOf(value), () => bytes);
    return data.kind === 'mesh' ? data : [];
  });
  return geometryOf(
    meshes.flatMap(({ parts }) => parts),
    meshes.flatMap(({ files }) => files),
    sample,
  );
}

function expectDrawable({ positions, faces, colors }: MeshGeometry): void {
  ok(positions.length % 3 === 0 && positions.every(Number.isFinite));
  ok(!faces || (faces.length % 3 === 0 && faces.every((index) => 3 * index < positions.length)));
  ok(!colors || colors.length === positions.length);
}

const encoded = (plan): Uint8Array[] => meshValues('m', plan).map((value) => SummaryValue.encode(value).finish());

it('makes something drawable of any numbers', () => {
  const number = fc.oneof(fc.integer({ min: -1, max: 5 }), fc.float());
  const part = fc.array(fc.array(fc.tuple(number, number, number), { maxLength: 6 }), { maxLength: 3 });
  const plan = fc.record({ vertices: part, faces: part, colors: part }, { requiredKeys: [] });
  fc.assert(fc.property(plan, fc.nat(3), (own, sample) => expectDrawable(geometryIn(encoded(own), sample))));
});

it('makes something drawable of a mesh with any bytes changed', () => {
  const changes = fc.array(fc.tuple(fc.nat(2), fc.nat(), fc.nat(255)), { maxLength: 4 });
  fc.assert(
    fc.property(changes, (own) => {
      const values = encoded({ ...TETRAHEDRON, colors: TETRAHEDRON.vertices });
      for (const [part, at, byte] of own) values[part][at % values[part].length] = byte;
      expectDrawable(geometryIn(values, 0));
    }),
  );
});
