import { parseJson, textOf } from '../../bytes';
import { MeshPluginData } from '../proto';
import { readerOf } from '../protobuf-runtime';
import { MESH_ROLES, type MeshRole, type SummaryData } from '../summary';
import { shapeOf, type TensorMessage } from '../tensor';

export const MESH_PLUGIN = 'mesh';

const MAX_CONFIG_BYTES = 4096;

type Label = [name: string, role: MeshRole, config: string];

/**
 * Only a tensor's metadata says which part of which mesh it is, and TensorFlow 1 writes that once for each tag. So it
 * becomes part of the plugin's name, which a tag's later values inherit.
 */
export function meshPluginOf(content: Uint8Array | null | undefined): string {
  try {
    const { name, contentType, jsonConfig } = MeshPluginData.decode(readerOf(content ?? new Uint8Array(0)));
    const label: Label = [
      textOf(name),
      MESH_ROLES[contentType - 1],
      jsonConfig.length <= MAX_CONFIG_BYTES ? textOf(jsonConfig) : '',
    ];
    return label[1] ? `${MESH_PLUGIN}\n${JSON.stringify(label)}` : MESH_PLUGIN;
  } catch {
    return MESH_PLUGIN;
  }
}

/** A plugin's name without what `meshPluginOf` adds. */
export const plainPluginOf = (plugin: string): string => (plugin.startsWith(`${MESH_PLUGIN}\n`) ? MESH_PLUGIN : plugin);

/** `encoded` is the whole summary value, which is decoded again when it is shown. */
export function decodeMeshPart(tensor: TensorMessage, plugin: string, encoded: Uint8Array): SummaryData | undefined {
  const [name, role, config] = parseJson(plugin.slice(MESH_PLUGIN.length)) as Label;
  const shape = shapeOf(tensor);
  // A writer that checks nothing also lets a mesh through without its batch.
  const [samples, rows, width] = shape.length === 2 ? [1, ...shape] : shape;
  const isSound =
    shape.length <= 3 && width === 3 && samples >= 0 && rows >= 0 && samples * Math.max(1, rows) <= encoded.length;
  if (!isSound || !MESH_ROLES.includes(role) || typeof name !== 'string' || typeof config !== 'string')
    return undefined;
  return { kind: 'mesh', name, config, parts: [{ role, samples, rows }], files: [encoded] };
}
