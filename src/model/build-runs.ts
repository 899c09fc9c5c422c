import { directoryOf, joinPath, rankOfFile } from './file-names';
import { addScalarsOrigin, loneScalarTag } from './folding';
import { groupBy, listAt } from './multimap';
import { compareNatural, compareText } from './natural-order';
import { findRankGroups, type RankGroup } from './rank-groups';
import { allTagsOfPart, type EventFile, type Run, type RunPart, wallTimesOf } from './run';
import { splitByTagRank, tagsHoldRanks } from './tag-ranks';

export interface LogdirFiles {
  name: string;
  files: readonly EventFile[];
}

/** Turns files into runs and rank groups. Names begin with the logdir's only when several are open. */
export function buildRuns(
  logdirs: readonly LogdirFiles[],
  { ranksFromTags = false } = {},
): { runs: Run[]; groups: RankGroup[] } {
  const runs = logdirs.flatMap(({ name: logdir, files }) => {
    const byPath = splitByRank(foldDirectories(files), ranksFromTags);
    const rootName = logdirs.length === 1 && byPath.has(logdir) ? '.' : logdir;
    return [...byPath].map(([path, { parts, rank }]): Run => {
      const name = path === '' ? rootName : joinPath(logdirs.length > 1 ? logdir : '', path);
      return { name, logdir, rank, parts: keepMetricsApart(parts) };
    });
  });
  runs.sort((a, b) => compareNatural(a.name, b.name));
  const groups = findRankGroups(runs.map(({ name, rank, parts }) => ({ name, fileRank: rank, ...wallTimesOf(parts) })));
  const byName = new Map(runs.map((run) => [run.name, run]));
  for (const { name: group, members } of groups) {
    for (const { run, rank } of members) Object.assign(byName.get(run) ?? {}, { group, rank });
  }
  return { runs, groups };
}

/** Gives each directory its files, and those of the sub-directories that `add_scalars` and `add_hparams` made. */
function foldDirectories(files: readonly EventFile[]): Map<string, RunPart[]> {
  const byDirectory = groupBy(
    files.toSorted((a, b) => compareText(a.path, b.path)),
    (file) => directoryOf(file.path),
  );
  const trials = [...byDirectory].filter(([dir, own]) => dir && own.every((file) => file.contents.isTrial));
  const trialsByParent = groupBy(
    trials.map(([dir]) => dir),
    directoryOf,
  );
  const folded = new Map<string, RunPart[]>();
  for (const [dir, own] of byDirectory) {
    const mainTag = loneScalarTag(own.map((file) => file.contents));
    const origin = mainTag === undefined ? undefined : addScalarsOrigin(dir, mainTag);
    const parent = directoryOf(dir);
    const siblings = trialsByParent.get(parent);
    const isOnlyTrial = siblings?.length === 1 && siblings[0] === dir && byDirectory.has(parent);
    const parts = listAt(folded, origin?.parent ?? (isOnlyTrial ? parent : dir));
    const rawTags = origin && mainTag !== undefined ? new Map([[`${mainTag}/${origin.key}`, mainTag]]) : undefined;
    for (const file of own) parts.push(rawTags ? { file, rawTags, mainTag } : { file });
  }
  return folded;
}

function splitByRank(
  folded: Map<string, RunPart[]>,
  ranksFromTags: boolean,
): Map<string, { parts: RunPart[]; rank?: number }> {
  const runs = new Map<string, { parts: RunPart[]; rank?: number }>();
  const add = (path: string, parts: RunPart[], rank: number | undefined): void => {
    runs.set(path, { parts: [...(runs.get(path)?.parts ?? []), ...parts], rank });
  };
  for (const [dir, parts] of folded) {
    const splitsTags = ranksFromTags && tagsHoldRanks(parts.flatMap(allTagsOfPart));
    const byRank = splitsTags ? splitByTagRank(parts) : groupBy(parts, (part) => rankOfFile(part.file.path));
    const ranks = [...byRank.keys()].filter((rank) => rank !== undefined);
    if (ranks.length < 2) add(dir, parts, ranks[0]);
    else for (const [rank, own] of byRank) add(rank === undefined ? dir : joinPath(dir, `rank_${rank}`), own, rank);
  }
  return runs;
}

/** A final metric that `add_hparams` wrote at step 0 under a training curve's tag would pass for a restart of it. */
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
