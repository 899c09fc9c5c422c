import { buildRuns } from '../../model/build-runs';
import { FileContents } from '../../model/file-contents';
import { directoryOf } from '../../model/file-names';
import { type EventFile, type Run, wallTimesOf } from '../../model/run';
import type { Engine } from '../engine';

/**
 * The runs of a lone logdir, with the names and ranks that they have when all of it is loaded. A run is known for a rank
 * by its siblings, so each file that a run filter left out takes part as an empty stand-in.
 */
export function runsAsUnfiltered(engine: Engine): Run[] {
  const [{ name, files, listedPaths }] = engine.logdirs;
  const { runs } = engine.dataset;
  const loaded = [...files.values()].filter((file) => file.contents.records > 0);
  // A stand-in for its parent would take in a trial, as if it were the only one.
  const loadedDirs = new Set(loaded.map(({ path }) => directoryOf(path)));
  const parents = new Set([...loadedDirs].map(directoryOf).filter((dir) => !loadedDirs.has(dir)));
  const leftOut = listedPaths.filter((path) => !files.has(path) && !parents.has(directoryOf(path)));
  if (leftOut.length === 0) return runs;
  const contents = Object.assign(new FileContents(), wallTimesOf(runs.flatMap((run) => run.parts)));
  const standIns = leftOut.map((path): EventFile => ({ id: -1, path, contents }));
  return buildRuns([{ name, files: [...loaded, ...standIns] }]).runs.filter(({ parts }) =>
    parts.some(({ file }) => file.contents !== contents),
  );
}
