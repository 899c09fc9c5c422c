import { lastRankIn } from '../sources/rank-names';
import { groupBy } from './multimap';

export interface RankCandidate {
  name: string;
  /** The rank that all its files' names agree on. */
  fileRank?: number;
  firstWallTime: number;
  lastWallTime: number;
}

export interface RankGroup {
  /** The runs' name with `*` for the number. */
  name: string;
  /** In ascending order of rank. */
  members: { run: string; rank: number }[];
}

interface Token {
  run: RankCandidate;
  rank: number;
  isStrong: boolean;
  template: string;
  /** The name without the token, which OpenAI Baselines gives to rank 0. */
  bareName?: string;
}

/** Finds the runs whose names differ only in a rank number. docs/ranks.md states the rule. */
export function findRankGroups(runs: readonly RankCandidate[]): RankGroup[] {
  const tokens = runs.map(tokenOf);
  const plainRuns = new Map(runs.filter((_, index) => !tokens[index]).map((run) => [run.name, run]));
  const groups: RankGroup[] = [];
  for (const [name, candidates] of groupBy(
    tokens.filter((token) => token !== undefined),
    (token) => token.template,
  )) {
    candidates.sort((a, b) => a.rank - b.rank);
    const { bareName, rank: lowest } = candidates[0];
    const first = lowest === 1 && bareName !== undefined ? plainRuns.get(bareName) : undefined;
    if (first) candidates.unshift({ ...candidates[0], run: first, rank: 0 });
    const members = candidates.filter((token, index) => token.rank !== candidates[index - 1]?.rank);
    if (!areRanks(members)) continue;
    if (first) plainRuns.delete(first.name);
    groups.push({ name, members: members.map(({ run, rank }) => ({ run: run.name, rank })) });
  }
  return groups;
}

function tokenOf(run: RankCandidate): Token | undefined {
  const strong = lastRankIn(run.name, 'strong');
  const found = strong ?? lastRankIn(run.name, 'weak');
  if (!found) return undefined;
  const { before, word, rank, after } = found;
  const bareName = /^rank/i.test(word) && /[^/][_-]$/.test(before) ? before.slice(0, -1) + after : undefined;
  return { run, rank, isStrong: strong !== undefined, template: `${before}${word}*${after}`, bareName };
}

function areRanks(members: readonly Token[]): boolean {
  if (members.every(({ run, rank }) => run.fileRank === rank)) return true;
  const lowest = members[0].rank;
  const areConsecutive = members.length > 1 && members.every(({ rank }, index) => rank === lowest + index);
  if (members[0].isStrong) return lowest === 0 || areConsecutive;
  return lowest === 0 && areConsecutive && ranTogether(members.map(({ run }) => run));
}

function ranTogether(runs: readonly RankCandidate[]): boolean {
  let [start, end, shortest] = [-Infinity, Infinity, Infinity];
  for (const { firstWallTime, lastWallTime } of runs) {
    start = Math.max(start, firstWallTime);
    end = Math.min(end, lastWallTime);
    shortest = Math.min(shortest, lastWallTime - firstWallTime);
  }
  return shortest >= 0 && end - start >= shortest / 2;
}
