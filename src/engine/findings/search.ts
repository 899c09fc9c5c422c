import { findFindings } from '../../analysis/findings/find';
import type { Finding, GroupData } from '../../analysis/findings/finding';
import type { Curve } from '../../analysis/series/curve';
import { nextTask } from '../../format/next-task';
import { joinArrays } from '../../model/columns';
import { directoryOf, joinPath, rankOfFile } from '../../model/file-names';
import type { RunGroup } from '../../model/grouping';
import { mainStretchOf } from '../../model/line';
import { escapePattern } from '../../model/pattern';
import { type Run, tagsOf, wallTimesOf } from '../../model/run';
import { buildLine } from '../dataset';
import type { Engine } from '../engine';

export interface RunFinding extends Finding {
  /** The names of the blamed runs. */
  runs: string[];
}

const SLICE_MS = 12;

/** Works in slices, so that queries are answered in between. Undefined if `signal` aborts first. */
export async function findInGroups(
  engine: Engine,
  groups: readonly RunGroup[],
  signal?: AbortSignal,
): Promise<RunFinding[] | undefined> {
  const { dataset } = engine;
  const grouped = new Set(groups.flatMap((group) => group.runs));
  const alone = dataset.runs.filter((run) => !grouped.has(run.name));
  const all = [...groups, ...alone.map(({ name }) => ({ name, runs: [name], areRanks: false }))];
  const runsByRank = new Map<string, Map<number, string>>();
  function* groupData(): Generator<GroupData> {
    for (const group of all) {
      const data = dataOf(engine, group, dataset.runsNamed(group.runs));
      runsByRank.set(group.name, new Map(data.members.map(({ rank, label }) => [rank, label])));
      if (data.members.length > 0) yield data;
    }
  }
  const search = findFindings(groupData());
  for (let sliceStart = performance.now(); !signal?.aborted;) {
    const next = search.next();
    if (next.done) {
      return next.value.map((finding) => ({
        ...finding,
        runs: finding.ranks.flatMap((rank) => runsByRank.get(finding.group)?.get(rank) ?? []),
      }));
    }
    if (performance.now() - sliceStart > SLICE_MS) {
      await nextTask();
      sliceStart = performance.now();
    }
  }
  return undefined;
}

function dataOf(engine: Engine, { name, areRanks }: RunGroup, runs: Run[]): GroupData {
  const rankOf = (run: Run, index: number): number => (areRanks ? (run.rank ?? index) : index);
  const members = runs.map((run, index) => ({ run, rank: rankOf(run, index), label: run.name }));
  members.sort((a, b) => a.rank - b.rank);
  const ranks = new Set(members.map(({ rank }) => rank));
  const lastWallTimes = members.map(({ run }) => wallTimesOf(run.parts).lastWallTime);
  return {
    name,
    areRanks,
    members: members.map(({ rank, label }) => ({ rank, label })),
    otherRanks: areRanks && runs.length > 0 ? listedRanks(engine, runs[0]).filter((rank) => !ranks.has(rank)) : [],
    tags: [...new Set(runs.flatMap((run) => tagsOf(run, 'scalar')))],
    curve: (tag, member) => curveOf(members[member].run, tag),
    lastWallTime: lastWallTimes.reduce((a, b) => Math.max(a, b), -Infinity),
    lastWallTimeOf: (member) => lastWallTimes[member],
    recordCountOf: (member) => members[member].run.parts.reduce((sum, { file }) => sum + file.contents.records, 0),
    now: Date.now() / 1000,
  };
}

function curveOf(run: Run, tag: string): Curve | undefined {
  const line = buildLine(run, tag);
  const pieces = line && !line.isOrdinal ? mainStretchOf(line)?.pieces : undefined;
  return pieces && { x: joinArrays(pieces.map(({ step }) => step)), y: joinArrays(pieces.map(({ value }) => value)) };
}

/** The ranks of `run`'s group that have a file in the listing, loaded or not. */
function listedRanks(engine: Engine, run: Run): number[] {
  const template = new RegExp(`^${(run.group ?? '').split('*').map(escapePattern).join('(\\d+)')}(?:/|$)`);
  return engine.logdirs.flatMap(({ name, listedPaths }) =>
    listedPaths.flatMap((path) => {
      const asRun = joinPath(directoryOf(path), `rank_${rankOfFile(path) ?? ''}`);
      const digits = (template.exec(asRun) ?? template.exec(joinPath(name, asRun)))?.[1];
      return digits === undefined ? [] : [Number(digits)];
    }),
  );
}
