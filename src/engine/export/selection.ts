import type { SeriesKind } from '../../format/decode/summary';
import { buildRuns } from '../../model/build-runs';
import { sliceColumns } from '../../model/columns';
import { FileContents } from '../../model/file-contents';
import { directoryOf } from '../../model/file-names';
import { attemptsOf } from '../../model/history';
import { buildLine, inAttempt, type Line, type Piece, plainSeriesOf, sharesOf } from '../../model/line';
import { compareNatural } from '../../model/natural-order';
import { type EventFile, extentsOf, type Run, scalarPartsOf, tagsOf, wallTimesOf } from '../../model/run';
import { isStored, totalCountOf } from '../../segments/pieces';
import type { Engine } from '../engine';
import { inSlices } from '../slices';
import { columnsFrom, pinHistory, pinTag } from '../storage/pin';

export interface SelectedRun {
  run: Run;
  /** In natural order. Empty only where there are formulas. */
  tags: string[];
  /** By their names in the table. Each gives its points, which are none if the run lacks its tags. */
  formulas?: ReadonlyMap<string, (latestOnly: boolean) => Promise<Piece[]>>;
}

export const namesIn = ({ tags, formulas }: SelectedRun): string[] => [...tags, ...(formulas?.keys() ?? [])];

/** Leaves out the runs that have none of the wanted tags of that kind. */
export function selectSeries(
  runs: readonly Run[],
  kind: SeriesKind,
  wantsTag: (tag: string) => boolean,
): SelectedRun[] {
  return runs
    .map((run) => ({ run, tags: tagsOf(run, kind).filter(wantsTag).sort(compareNatural) }))
    .filter(({ tags }) => tags.length > 0);
}

export function standingPointsOf({ strays, solid }: Line): Piece[] {
  return [...strays, ...solid].flatMap(({ pieces }) => pieces);
}

/** A series in the order written; or, without what a restart took back, in the order drawn. */
export function pointsOf(run: Run, tag: string, latestOnly: boolean): Piece[] {
  const line = latestOnly ? buildLine(run, tag) : undefined;
  if (line) return standingPointsOf(line);
  const parts = scalarPartsOf(run, tag);
  parts.sort((a, b) => a.file.contents.firstWallTime - b.file.contents.firstWallTime || 0);
  return sharesOf(attemptsOf(run), parts).flatMap((shares) => shares.flatMap(({ pieces }) => pieces));
}

/**
 * The points of `pointsOf`, a piece at a time, so that a long series need not fit in memory. A series that restarts or
 * spans several files is read whole, and given to `arrange`.
 */
export async function* piecesOf(
  { run, formulas }: SelectedRun,
  tag: string,
  latestOnly: boolean,
  arrange = (pieces: Piece[]): Piece[] => pieces,
): AsyncGenerator<Piece> {
  const formula = formulas?.get(tag);
  if (formula) return yield* arrange(await formula(latestOnly));
  await inSlices(pinHistory([run]));
  const plain = plainSeriesOf(run, tag);
  if (!plain?.entries.some(isStored)) {
    const [pinned] = await inSlices(pinTag([run], 'scalar', tag, true));
    return yield* arrange(pointsOf(pinned, tag, latestOnly));
  }
  // It goes by the point's index, since segments may be rewritten meanwhile. What is logged from now on is left out.
  const count = totalCountOf(plain.entries);
  for (let done = 0; done < count;) {
    const columns = await columnsFrom(plain.file, plain.raw, done);
    if (!columns) throw new Error(`${plain.file.path} was replaced during the export. Export again.`);
    yield inAttempt(sliceColumns(columns, 0, count - done), plain.attempt);
    done += columns.step.length;
  }
}

/** Roughly how many points `piecesOf` will give. It reads none. */
export function pointCountOf(run: Run, tag: string): number {
  return totalCountOf(extentsOf(run, 'scalar', tag));
}

/** A final metric gets its prefix `hparams/` only after loading, so a pattern that asks for one must wait until then. */
export function tagPatternToLoad(pattern: string | undefined): string | undefined {
  return pattern?.includes('hparams') ? undefined : pattern;
}

/**
 * The runs of the engine's only logdir, with the names and ranks that they would have without a run filter. Whether a
 * run is a rank depends on its siblings, so each file that the filter left out takes part as an empty stand-in.
 */
export function runsAsUnfiltered(engine: Engine): Run[] {
  const [{ name, files, listedPaths }] = engine.logdirs;
  const { runs } = engine.dataset;
  const loaded = [...files.values()].filter((file) => file.contents.records > 0);
  // A folder above a loaded one gets no stand-in: a loaded `add_hparams` trial would be folded into it, as if it were
  // its only trial.
  const loadedDirs = new Set(loaded.map(({ path }) => directoryOf(path)));
  const parents = new Set([...loadedDirs].map(directoryOf).filter((dir) => !loadedDirs.has(dir)));
  const leftOut = listedPaths.filter((path) => !files.has(path) && !parents.has(directoryOf(path)));
  if (leftOut.length === 0) return runs;
  const contents = Object.assign(new FileContents(), wallTimesOf(runs.flatMap((run) => run.parts)));
  const standIns = leftOut.map((path): EventFile => ({ id: -1, path, contents }));
  return buildRuns([{ name, files: [...loaded, ...standIns], listedPaths }]).runs.filter(({ parts }) =>
    parts.some(({ file }) => file.contents !== contents),
  );
}
