import { spellsRank } from '../sources/rank-names';
import { directoryOf, joinPath, rankOfFile } from './file-names';
import { addScalarsOrigin, loneScalarTag } from './folding';
import { groupBy, listAt } from './multimap';
import { compareNatural, compareText } from './natural-order';
import { findRankGroups } from './rank-groups';
import { allTagsOfPart, type EventFile, type Run, type RunPart, wallTimesOf } from './run';
import { idAt, partsOfId } from './run-id';
import { splitByTagRank, tagsHoldRanks } from './tag-ranks';

export interface LogdirFiles {
  name: string;
  /** Among those open. Absent means the first. */
  place?: number;
  files: readonly EventFile[];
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
  const runs = logdirs.flatMap(({ name: logdir, place = 0, files }) => {
    const byPath = splitByRank(foldDirectories(files), ranksFromTags);
    const rootName = logdirs.length === 1 && byPath.has(logdir) ? '.' : logdir;
    return [...byPath].map(([path, { parts, rank }]): Run => {
      const name = path === '' ? rootName : joinPath(logdirs.length > 1 ? logdir : '', path);
      // A lone rank in a folder has the id that it would have among its siblings, who may yet come or be left out.
      const asRank = rank === undefined || spellsRank(path) ? path : joinPath(path, `rank_${rank}`);
      const id = idAt(place, byPath.has(asRank) ? path : asRank);
      return { id, name, logdir, rank, parts: keepMetricsApart(parts) };
    });
  });
  runs.sort((a, b) => compareNatural(a.name, b.name));
  const found = findRankGroups(runs.map(({ name, rank, parts }) => ({ name, fileRank: rank, ...wallTimesOf(parts) })));
  const byName = new Map(runs.map((run) => [run.name, run]));
  const groups = found.map(({ name, members: named }): Job => {
    const members = named.flatMap(({ run, rank }) => (byName.has(run) ? [{ run: byName.get(run) as Run, rank }] : []));
    const { id: firstId, logdir } = members[0].run;
    const hasPrefix = logdirs.length > 1 && name.startsWith(`${logdir}/`);
    const group = { id: idAt(partsOfId(firstId)?.place ?? 0, hasPrefix ? name.slice(logdir.length + 1) : name), name };
    for (const { run, rank } of members) Object.assign(run, { group, rank });
    return { ...group, members: members.map(({ run, rank }) => ({ run: run.id, rank })) };
  });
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
