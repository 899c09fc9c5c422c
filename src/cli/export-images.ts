import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { Engine } from '../engine/engine';
import type { SelectedRun } from '../engine/export/selection';
import { type MediaInFile, readMedia } from '../engine/media-bytes';
import { inSlices } from '../engine/slices';
import { pin } from '../engine/storage/pin';
import { mediaTypeOf } from '../format/decode/media-headers';
import { distinctNamer } from '../format/encode/safe-name';
import type { Run } from '../model/run';
import { itemsOf } from '../model/run-items';
import { existsError, writeWhole } from './whole-file';

interface Folder {
  directory: string;
  /** By file name without its extension, which only the bytes can tell. */
  images: Map<string, MediaInFile>;
}

/** Writes `RUN/TAG/step_N.EXT` under `out`, and returns how many. Nothing is written if any name is taken. */
export async function exportImages(
  engine: Engine,
  selection: readonly SelectedRun[],
  { out, force, latest }: { out: string; force: boolean; latest: boolean },
  onProgress: (share: number) => void,
): Promise<number> {
  const nameRun = distinctNamer();
  const folders: Folder[] = [];
  for (const { run, tags } of selection) {
    const [runName, nameTag] = [nameRun(run.name), distinctNamer()];
    const { runs } = await inSlices(pin([run], { kind: 'image', tagsOf: () => tags }));
    for (const tag of tags)
      folders.push({ directory: path.join(out, runName, nameTag(tag)), images: imagesOf(runs[0], tag, latest) });
  }
  if (!force) for (const folder of folders) await checkFolder(folder);
  const total = folders.reduce((count, { images }) => count + images.size, 0);
  let written = 0;
  for (const { directory, images } of folders) {
    for (const [stem, handle] of images) {
      const bytes = await readMedia(engine, handle);
      await writeWhole(path.join(directory, `${stem}.${mediaTypeOf(bytes).extension}`), bytes, force);
      onProgress(++written / total);
    }
  }
  return written;
}

function imagesOf(run: Run, tag: string, latestOnly: boolean): Folder['images'] {
  const items = itemsOf(run, 'image', tag).filter(({ isReplaced }) => !(latestOnly && isReplaced));
  // Steps of one width sort in order, as a video encoder needs them.
  const digits = String(items.at(-1)?.item.step).length;
  const images: Folder['images'] = new Map();
  let nth = 0;
  for (const [at, { file, item }] of items.entries()) {
    nth = item.step === items[at - 1]?.item.step ? nth + 1 : 0;
    const step = item.step < 0 ? item.step : String(item.step).padStart(digits, '0');
    item.files.forEach((media, index) => {
      const stem = `step_${step}${item.files.length > 1 ? `_${index}` : ''}${nth > 0 ? `~${nth + 1}` : ''}`;
      if (media.byteLength > 0) images.set(stem, { ...media, fileId: file.id });
    });
  }
  return images;
}

async function checkFolder({ directory, images }: Folder): Promise<void> {
  const names = await readdir(directory).catch(() => []);
  const taken = names.find((name) => images.has(path.parse(name).name));
  if (taken) throw existsError(path.join(directory, taken));
}
