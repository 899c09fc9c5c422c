import { geometryOf, type MeshGeometry } from '../../format/decode/mesh-geometry';
import type { Run } from '../../model/run';
import { itemsOf } from '../../model/run-items';
import type { MeshesQuery, MeshOutline, MeshQuery } from '../../protocol/meshes';
import { refuse } from '../../protocol/requests';
import type { MediaIndex } from '../media-bytes';
import { inSlices, mapSliced, type Sliced } from '../slices';
import { pinTag } from '../storage/pin';
import { frameOf, nearestItem } from './frames';

/** Leaves out runs that lack the tag. */
export function* meshOutlinesAt(runs: readonly Run[], { tag, frame }: MeshesQuery): Sliced<MeshOutline[]> {
  const outlines = yield* mapSliced(yield* pinTag(runs, 'mesh', tag), (run) => {
    const found = nearestItem(itemsOf(run, 'mesh', tag), frame);
    if (!found) return [];
    const { wallTime, parts, config } = found.item;
    return [{ ...frameOf(found), run: run.id, wallTime, parts, config }];
  });
  return outlines.flat();
}

export async function meshAt(
  runs: readonly Run[],
  { tag, frame, sample }: MeshQuery,
  media: MediaIndex,
  signal: AbortSignal,
): Promise<MeshGeometry> {
  const [run] = await inSlices(pinTag(runs, 'mesh', tag), signal);
  const { file, item } =
    (run && nearestItem(itemsOf(run, 'mesh', tag), frame)) ?? refuse('outdated', 'The mesh is no longer there.');
  const encoded = await Promise.all(item.files.map((part) => media.bytesOf(file, part, signal)));
  return geometryOf(item.parts, encoded, sample);
}
