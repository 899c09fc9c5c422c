import type { ValueMessage } from '../decode/decode-value';
import { bytesOf } from '../bytes';
import { MeshPluginData } from '../decode/proto';
import { MESH_ROLES, type MeshRole } from '../decode/summary';
import { DTYPE } from '../decode/tensor';

/** For each sample, rows of three numbers. */
export type MeshPlan = Partial<Record<MeshRole, number[][][]>> & { config?: object };

export const TETRAHEDRON = {
  vertices: [
    [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ],
  ],
  faces: [
    [
      [0, 1, 2],
      [0, 1, 3],
      [0, 2, 3],
      [1, 2, 3],
    ],
  ],
} satisfies MeshPlan;

/** As tensorboardX writes a mesh: every part as floats, under a tag that does not name its role. */
export function meshValues(name: string, { config = {}, ...parts }: MeshPlan): ValueMessage[] {
  return MESH_ROLES.flatMap((role, at) => {
    const samples = parts[role];
    if (!samples) return [];
    const label = { name: bytesOf(name), contentType: at + 1, jsonConfig: bytesOf(JSON.stringify(config)) };
    const dim = [samples.length, samples[0]?.length ?? 0, 3].map((size) => ({ size }));
    return {
      tag: bytesOf(`${name}_${at + 1}`),
      metadata: { pluginData: { pluginName: bytesOf('mesh'), content: MeshPluginData.encode(label).finish() } },
      tensor: { dtype: DTYPE.float, tensorShape: { dim }, floatVal: samples.flat(2) },
    };
  });
}
