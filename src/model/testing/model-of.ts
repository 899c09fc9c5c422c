import { readLog } from '../../format/testing/read-log';
import { buildCatalog } from '../build-catalog';
import { buildRuns } from '../build-runs';
import type { Catalog } from '../catalog';
import { FileContents } from '../file-contents';
import type { EventFile, Run } from '../run';

/** The model of a logdir that has these bytes at these paths. */
export function modelOf(
  logs: Record<string, Uint8Array>,
  { ranksFromTags = false, chunkSizes = [Infinity], areLoose = false } = {},
): { runs: Run[]; catalog: Catalog } {
  const files = Object.entries(logs).map(([path, bytes], id): EventFile => {
    const contents = new FileContents();
    for (const batch of readLog(bytes, { chunkSizes }).batches) contents.add(batch);
    return { id, path, contents };
  });
  const { runs, groups } = buildRuns([{ name: 'logs', files, areLoose }], { ranksFromTags });
  return { runs, catalog: buildCatalog(runs, groups, new Map()) };
}

/** The files as one run, even where they would be told apart as several writers. */
export function asOneRun(logs: Record<string, Uint8Array>, chunkSizes = [Infinity]): Run {
  const { runs } = modelOf(logs, { chunkSizes });
  const parts = runs.flatMap((run) => run.parts).sort((a, b) => a.file.id - b.file.id);
  return { ...runs[0], parts };
}
