import { LIVE_SECONDS } from '../../analysis/findings/ends-early';
import { findFindings } from '../../analysis/findings/find';
import type { GroupData } from '../../analysis/findings/finding';
import type { Curve } from '../../analysis/series/curve';
import { joinArrays } from '../../model/columns';
import { directoryOf, joinPath, rankOfFile } from '../../model/file-names';
import { type Grouping, groupRuns, type RunGroup } from '../../model/grouping';
import { buildLine, mainStretchOf } from '../../model/line';
import { type Run, tagsOf, wallTimesOf } from '../../model/run';
import type { RunFinding } from '../../protocol/changes';
import type { Dataset } from '../dataset';
import { inSlices, type Sliced } from '../slices';

interface Searched {
  /** Everything that the group's findings depend on, to be compared item by item. */
  inputs: unknown[];
  findings: RunFinding[];
}

/** Looks for findings again and again, each time only in the groups that changed. */
export class FindingsSearch {
  /** In seconds since the Unix epoch: when a job that was live at the last search counts as ended. */
  staleAt = Infinity;
  private byGroup = new Map<string, Searched>();

  /** Findings among ranks come before those of single runs. `now` is in seconds since the Unix epoch. */
  *search(dataset: Dataset, grouping: Grouping, now: number): Sliced<RunFinding[]> {
    const groups = groupRuns(dataset.catalog, grouping);
    const grouped = new Set(groups.flatMap((group) => group.runs));
    const alone = dataset.runs.filter(({ id }) => !grouped.has(id));
    const listed = groups.some(({ areRanks }) => areRanks)
      ? yield* listedRanksOf(dataset)
      : new Map<string, Set<number>>();
    const byGroup = new Map<string, Searched>();
    const [compared, solitary]: RunFinding[][] = [[], []];
    let staleAt = Infinity;
    for (const group of [...groups, ...alone.map(({ id, name }) => ({ id, name, runs: [id], areRanks: false }))]) {
      const runs = dataset.runsWith(group.runs);
      const { data, runOfRank } = groupDataOf(group, runs, listed, now);
      const endsAt = data.lastWallTime + LIVE_SECONDS;
      if (endsAt > now) staleAt = Math.min(staleAt, endsAt);
      const inputs = [data.name, data.areRanks, data.otherRanks.join(), endsAt > now, ...runs.flatMap(inputsOf)];
      let searched = this.byGroup.get(group.id);
      if (searched?.inputs.length !== inputs.length || searched.inputs.some((each, at) => each !== inputs[at])) {
        const findings = (yield* findFindings([data])).map((finding) => ({
          ...finding,
          groupId: group.id,
          runs: finding.ranks.flatMap((rank) => runOfRank.get(rank) ?? []),
        }));
        searched = { inputs, findings };
      }
      byGroup.set(group.id, searched);
      (runs.length > 1 ? compared : solitary).push(...searched.findings);
      yield;
    }
    [this.byGroup, this.staleAt] = [byGroup, staleAt];
    return [...compared, ...solitary];
  }
}

/** For a caller that looks once. */
export function findOnce(dataset: Dataset, grouping: Grouping = { by: 'ranks' }): Promise<RunFinding[]> {
  return inSlices(new FindingsSearch().search(dataset, grouping, Date.now() / 1000));
}

function inputsOf({ id, name, rank, parts }: Run): unknown[] {
  const ofParts = parts.flatMap(({ file: { contents }, rawTags }) => [
    contents,
    contents.records,
    contents.scalarPoints,
    rawTags && [...rawTags.keys()].join('\n'),
  ]);
  return [id, name, rank, ...ofParts];
}

function groupDataOf(
  { name, areRanks }: RunGroup,
  runs: Run[],
  listed: ReadonlyMap<string, Set<number>>,
  now: number,
): { data: GroupData; runOfRank: Map<number, string> } {
  const members = runs.map((run, index) => ({ run, rank: areRanks ? (run.rank ?? index) : index }));
  members.sort((a, b) => a.rank - b.rank);
  const runOfRank = new Map(members.map(({ run, rank }) => [rank, run.id]));
  const listedRanks = (areRanks && listed.get(runs[0].group?.name ?? '')) || [];
  const lastWallTimes = members.map(({ run }) => wallTimesOf(run.parts).lastWallTime);
  const data: GroupData = {
    name,
    areRanks,
    now,
    members: members.map(({ run, rank }) => ({ rank, label: run.name })),
    otherRanks: [...listedRanks].filter((rank) => !runOfRank.has(rank)),
    tags: [...new Set(runs.flatMap((run) => tagsOf(run, 'scalar')))],
    curve: (tag, member) => curveOf(members[member].run, tag),
    lastWallTime: lastWallTimes.reduce((a, b) => Math.max(a, b), -Infinity),
    lastWallTimeOf: (member) => lastWallTimes[member],
    recordCountOf: (member) => members[member].run.parts.reduce((sum, { file }) => sum + file.contents.records, 0),
  };
  return { data, runOfRank };
}

function curveOf(run: Run, tag: string): Curve | undefined {
  const line = buildLine(run, tag);
  const pieces = line && !line.isOrdinal ? mainStretchOf(line)?.pieces : undefined;
  return pieces && { x: joinArrays(pieces.map(({ step }) => step)), y: joinArrays(pieces.map(({ value }) => value)) };
}

/** By the name of each job that there is, the ranks that have a file in the listing, loaded or not. */
function* listedRanksOf({ logdirs, groups }: Dataset): Sliced<Map<string, Set<number>>> {
  const ranks = new Map(groups.map(({ name }) => [name, new Set<number>()]));
  for (const { name, logdir } of logdirs) {
    for (const path of logdir.listedPaths) {
      const asRun = joinPath(directoryOf(path), `rank_${rankOfFile(path) ?? ''}`);
      for (const run of [asRun, joinPath(name, asRun)]) {
        for (const { 0: digits, index } of run.matchAll(/\d+/g)) {
          // A job's name is that of the run, or of a folder above it, with a star for one number.
          const starred = `${run.slice(0, index)}*${run.slice(index + digits.length)}/`;
          for (let end = starred.indexOf('/', index); end >= 0; end = starred.indexOf('/', end + 1)) {
            ranks.get(starred.slice(0, end))?.add(Number(digits));
          }
        }
      }
      yield;
    }
  }
  return ranks;
}
