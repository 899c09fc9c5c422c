import { spellsRank } from '../sources/rank-names';
import type { Artifact, SettingsFile } from '../sources/source';
import { runFolderOf, standInsFor } from './embeddings';
import { directoryOf, joinPath, rankOfFile } from './file-names';
import { addScalarsOrigin, loneScalarTag } from './folding';
import { sortLooseFiles } from './loose-files';
import { groupBy, listAt } from './multimap';
import { compareNatural, compareText } from './natural-order';
import { findRankGroups } from './rank-groups';
import { allTagsOfPart, type EventFile, type Run, type RunPart, wallTimesOf } from './run';
import { idAt, partsOfId } from './run-id';
import { splitSharedFolder } from './shared-folder';
import { splitByTagRank, tagsHoldRanks } from './tag-ranks';
import type { Share } from './writers';

// Decides which event files make a run, and which runs are the ranks of one job:
//
//   1. Each folder is a run. The sub-folders that `add_scalars` and `add_hparams` make are folded into it.
//   2. A folder is split where several ranks or processes wrote into it.
//   3. Runs whose names differ only in a rank number become a job.

export interface LogdirFiles {
  name: string;
  /** Its place among the open logdirs. Absent means the first. */
  place?: number;
  files: readonly EventFile[];
  /** Of all its event files, also those that are empty or that a filter left out. */
  listedPaths?: readonly string[];
  settings?: readonly SettingsFile[];
  /** The projectors' configs that list embeddings. */
  projectors?: readonly Artifact[];
  /** The files were handed over without their folders. */
  areLoose?: boolean;
}

/** The ranks of one job. */
export interface Job {
  id: string;
  /** The runs' name with `*` for the number. */
  name: string;
  /** By run id, in ascending order of rank. */
  members: { run: string; rank: number }[];
}

/** Turns files into runs and rank groups. Names begin with the logdir's only when several are open. */
export function buildRuns(
  logdirs: readonly LogdirFiles[],
  { ranksFromTags = false } = {},
): { runs: Run[]; groups: Job[] } {
  const jobOf = new Map<Run, string | undefined>();
  const runs = logdirs.flatMap((files) => {
    const { name: logdir, place = 0, projectors = [] } = files;
    const all = [...files.files, ...standInsFor(projectors, files.files)];
    const unclaimed = groupBy(projectors, runFolderOf);
    const byPath = splitFolders(foldDirectories({ ...files, files: all }), files.areLoose ?? false, ranksFromTags);
    const settingsIn = new Map(files.settings?.map((each) => [directoryOf(each.path), each]));
    const rootName = logdirs.length === 1 && byPath.has(logdir) ? '.' : logdir;
    // `gpu_0.zip` keeps its folder `gpu_0`, which is not named twice.
    const isOwnFolder = spellsRank(logdir) && [...byPath.keys()].every((path) => path.split('/')[0] === logdir);
    const prefix = logdirs.length > 1 && !isOwnFolder ? logdir : '';
    return [...byPath].map(([path, { parts, rank, job, isWriter, needsFolder }]): Run => {
      const name = path === '' ? rootName : joinPath(prefix, path);
      // A folder's only rank gets the id that it would have beside others, so the id stays when they appear or are
      // hidden.
      const asRank = rank === undefined || isWriter || spellsRank(path) ? path : joinPath(path, `rank_${rank}`);
      const id = idAt(place, byPath.has(asRank) ? path : asRank);
      const run: Run = { id, name, logdir, rank, parts: keepMetricsApart(parts), ...(needsFolder && { needsFolder }) };
      const settingsFile = parts.map(({ file }) => settingsIn.get(directoryOf(file.path))).find(Boolean);
      if (settingsFile) run.settingsFile = settingsFile;
      // Of the runs that share a folder, the first has its embeddings.
      for (const folder of unclaimed.size > 0 ? parts.map(({ file }) => directoryOf(file.path)) : []) {
        for (const config of unclaimed.get(folder) ?? []) (run.projectors ??= []).push({ place, config });
        unclaimed.delete(folder);
      }
      if (isWriter) jobOf.set(run, job && joinPath(prefix, job));
      return run;
    });
  });
  runs.sort((a, b) => compareNatural(a.name, b.name));
  const named = findRankGroups(
    runs
      .filter((run) => !jobOf.has(run))
      .map(({ name, logdir, rank, parts }) => ({ name, logdir, fileRank: rank, ...wallTimesOf(parts) })),
  );
  const ofWriters = [...groupBy(jobOf.keys(), (run) => jobOf.get(run))].flatMap(([name, own]) =>
    name ? [{ name, members: own.map(({ name, rank = 0 }) => ({ run: name, rank })) }] : [],
  );
  const byName = new Map(runs.map((run) => [run.name, run]));
  const groups = [...named, ...ofWriters].map(({ name, members: found }): Job => {
    const members = found.flatMap(({ run, rank }) => (byName.has(run) ? [{ run: byName.get(run) as Run, rank }] : []));
    const { id: firstId, logdir } = members[0].run;
    const hasPrefix = logdirs.length > 1 && name.startsWith(`${logdir}/`);
    const group = { id: idAt(partsOfId(firstId)?.place ?? 0, hasPrefix ? name.slice(logdir.length + 1) : name), name };
    for (const { run, rank } of members) Object.assign(run, { group, rank });
    return { ...group, members: members.map(({ run, rank }) => ({ run: run.id, rank })) };
  });
  return { runs, groups };
}

/** Gives each directory its files, and those of the sub-directories that `add_scalars` and `add_hparams` made. */
function foldDirectories({ files, listedPaths = [] }: LogdirFiles): Map<string, RunPart[]> {
  const byDirectory = groupBy(
    files.toSorted((a, b) => compareText(a.path, b.path)),
    (file) => directoryOf(file.path),
  );
  const trials = [...byDirectory].filter(([dir, own]) => dir && own.every((file) => file.contents.isTrial));
  const trialsByParent = groupBy(
    trials.map(([dir]) => dir),
    directoryOf,
  );
  let listedDirs: Set<string> | undefined;
  // `add_scalars` writes below a folder that has a log. With no log above it, `loss_focal` is a run named after its
  // tag.
  const hasLog = (dir: string): boolean =>
    byDirectory.has(dir) || (listedDirs ??= new Set(listedPaths.map(directoryOf))).has(dir);
  const folded = new Map<string, RunPart[]>();
  for (const [dir, own] of byDirectory) {
    const mainTag = loneScalarTag(own.map((file) => file.contents));
    const origin = mainTag === undefined ? undefined : addScalarsOrigin(dir, mainTag, hasLog);
    const parent = directoryOf(dir);
    const siblings = trialsByParent.get(parent);
    const isOnlyTrial = siblings?.length === 1 && siblings[0] === dir && byDirectory.has(parent);
    const parts = listAt(folded, origin?.parent ?? (isOnlyTrial ? parent : dir));
    const rawTags = origin && mainTag !== undefined ? new Map([[`${mainTag}/${origin.key}`, mainTag]]) : undefined;
    for (const file of own) parts.push(rawTags ? { file, rawTags, mainTag } : { file });
  }
  return folded;
}

interface PlacedRun extends Omit<Share, 'name'> {
  /** It is named after its process, so a number in its name is no rank. */
  isWriter: boolean;
  needsFolder: boolean;
}

const inOrderOfPath = (a: RunPart, b: RunPart): number => compareText(a.file.path, b.file.path);

/** The runs of a logdir, by path. */
function splitFolders(
  folded: Map<string, RunPart[]>,
  areLoose: boolean,
  ranksFromTags: boolean,
): Map<string, PlacedRun> {
  const runs = new Map<string, PlacedRun>();
  for (const [dir, all] of folded) {
    const splitsTags = ranksFromTags && tagsHoldRanks(all.flatMap(allTagsOfPart));
    const loose = areLoose && dir === '' && !splitsTags ? sortLooseFiles(all) : undefined;
    const shares = loose?.shares ?? sharesOf(all, splitsTags);
    // Loose files have folders only where several had one name.
    const needsFolder = loose?.isCertain === false || (areLoose && folded.has('') && folded.size > 1);
    for (const { name, parts, rank, job } of shares) {
      const path = joinPath(dir, name);
      runs.set(path, {
        parts: [...(runs.get(path)?.parts ?? []), ...(parts === all ? parts : parts.sort(inOrderOfPath))],
        rank,
        job: job && joinPath(dir, job),
        isWriter: name !== '' && (job !== undefined || rank === undefined),
        needsFolder,
      });
    }
  }
  return runs;
}

/** Splits one folder's files by rank, or else by the process that wrote them. */
function sharesOf(parts: RunPart[], splitsTags: boolean): Share[] {
  const byRank = splitsTags ? splitByTagRank(parts) : groupBy(parts, (part) => rankOfFile(part.file.path));
  const ranks = [...byRank.keys()].filter((rank) => rank !== undefined);
  if (ranks.length > 1)
    return [...byRank].map(([rank, own]) => ({ name: rank === undefined ? '' : `rank_${rank}`, parts: own, rank }));
  return (ranks.length === 0 && splitSharedFolder(parts)) || [{ name: '', parts, rank: ranks[0] }];
}

/** Shows a final metric as `hparams/TAG` where a curve has its tag. Written at step 0, it would look like a restart. */
function keepMetricsApart(parts: RunPart[]): RunPart[] {
  if (parts.length === 1) return parts;
  const isCurve = (tag: string): boolean =>
    parts.some(({ file }) => !file.contents.isTrial && file.contents.scalars.has(tag));
  return parts.map((part) => {
    if (part.rawTags || !part.file.contents.isTrial) return part;
    const tags = [...part.file.contents.scalars.keys()];
    return { ...part, rawTags: new Map(tags.map((tag) => [isCurve(tag) ? `hparams/${tag}` : tag, tag])) };
  });
}
