import { lastRankIn, starRank } from '../sources/rank-names';
import { groupBy } from './multimap';
import { ranTogether, type Span } from './together';

// Finds the runs that are the ranks of one job, such as `gpu_0` to `gpu_7`. A "strong" word before the number, such as
// `rank`, is nearly proof. A "weak" one, as in `train_3`, also needs most numbers from 0 up, and runs that were written
// at one time. docs/ranks.md states the rule.

export interface RankCandidate extends Span {
  name: string;
  logdir: string;
  /** The rank that all its files' names agree on. */
  fileRank?: number;
}

export interface RankGroup {
  /** The runs' name with `*` for the number. */
  name: string;
  /** In ascending order of rank. */
  members: { run: string; rank: number }[];
}

interface NumberedRun {
  run: RankCandidate;
  rank: number;
  isStrong: boolean;
  /** The name with `*` for the number. */
  template: string;
  /** The name without its rank, which is what OpenAI Baselines calls rank 0. */
  bareName?: string;
}

export function findRankGroups(runs: readonly RankCandidate[]): RankGroup[] {
  const numbered = runs.map(numberedRunOf);
  const plainRuns = new Map(runs.filter((_, index) => !numbered[index]).map((run) => [run.name, run]));
  const groups: RankGroup[] = [];
  for (const [name, candidates] of candidatesOf(numbered.filter((each) => each !== undefined))) {
    candidates.sort((a, b) => a.rank - b.rank);
    const { bareName, rank: lowest } = candidates[0];
    const first = lowest === 1 && bareName !== undefined ? plainRuns.get(bareName) : undefined;
    if (first) candidates.unshift({ ...candidates[0], run: first, rank: 0 });
    const members = candidates.filter((each, index) => each.rank !== candidates[index - 1]?.rank);
    if (!areRanks(members)) continue;
    if (first) plainRuns.delete(first.name);
    groups.push({ name, members: members.map(({ run, rank }) => ({ run: run.name, rank })) });
  }
  return groups;
}

function numberedRunOf(run: RankCandidate): NumberedRun | undefined {
  const strong = lastRankIn(run.name, 'strong');
  const found = strong ?? lastRankIn(run.name, 'weak');
  if (!found) return undefined;
  const { before, word, rank, after } = found;
  const bareName = /^rank/i.test(word) && /[^/][_-]$/.test(before) ? before.slice(0, -1) + after : undefined;
  return { run, rank, isStrong: strong !== undefined, template: `${before}${word}*${after}`, bareName };
}

/** The runs whose names differ only in the number, by that name. */
function candidatesOf(numbered: readonly NumberedRun[]): Map<string, NumberedRun[]> {
  let candidates = groupBy(numbered, (each) => each.template);
  const regroup = (nameOf: (each: NumberedRun) => string, belong: (joined: NumberedRun[]) => boolean): void => {
    const renamed = [...groupBy(numbered, nameOf)].filter(
      ([name, own]) => !candidates.has(name) && new Set(own.map((each) => each.template)).size > 1 && belong(own),
    );
    for (const [name, own] of renamed) for (const each of own) each.template = name;
    if (renamed.length > 0) candidates = groupBy(numbered, (each) => each.template);
  };
  if (candidates.size < 2) return candidates;
  // An archive of one rank holds its number twice, as in `gpu_2/logs/gpu_2`.
  regroup(
    ({ template, rank }) => (candidates.get(template)?.length === 1 ? starRank(template, rank) : template),
    (own) => ranTogether(own.map(({ run }) => run)),
  );
  // Each host's logs may be opened as a logdir of their own.
  regroup(
    ({ template, run }) => (template.startsWith(`${run.logdir}/`) ? template.slice(run.logdir.length + 1) : template),
    (own) =>
      own.every(({ run, rank }) => run.fileRank === rank) &&
      new Set(own.map(({ rank }) => rank)).size === own.length &&
      ranTogether(own.map(({ run }) => run)),
  );
  return candidates;
}

function areRanks(members: readonly NumberedRun[]): boolean {
  const runs = members.map(({ run }) => run);
  // Nothing but the clock says that two logdirs are of one job.
  if (runs.some(({ logdir }) => logdir !== runs[0].logdir) && !ranTogether(runs)) return false;
  if (members.every(({ run, rank }) => run.fileRank === rank)) return true;
  const [lowest, highest] = [members[0].rank, members[members.length - 1].rank];
  const areConsecutive = members.length > 1 && highest - lowest < members.length;
  if (members[0].isStrong) return lowest === 0 || areConsecutive;
  // The numbers 1, 2, 4, 8 are more likely a sweep over a size.
  const areDoublings = members.length > 2 && members.every(({ rank }, index) => rank === 2 ** index);
  return members.length > 1 && 2 * members.length > highest + 1 && !areDoublings && ranTogether(runs);
}
