import type { ItemOf } from './file-contents';

/** One file's tensors of a mesh, joined by step. A part that comes again at a step begins another mesh there. */
export function joinMeshParts(items: readonly ItemOf<'mesh'>[]): ItemOf<'mesh'>[] {
  const meshes: ItemOf<'mesh'>[] = [];
  const lastAt = new Map<number, ItemOf<'mesh'>>();
  for (const item of items) {
    const mesh = lastAt.get(item.step);
    if (mesh?.parts.every(({ role }) => role !== item.parts[0].role)) {
      [mesh.parts, mesh.files] = [mesh.parts.concat(item.parts), mesh.files.concat(item.files)];
    } else {
      meshes.push({ ...item });
      lastAt.set(item.step, meshes[meshes.length - 1]);
    }
  }
  return meshes;
}
