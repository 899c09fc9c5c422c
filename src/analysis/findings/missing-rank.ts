import type { Detector, Evidence } from './detector';
import type { GroupData } from './finding';
import { listOf } from './wording';

/** Finds gaps between the rank numbers that are present: 0, 1, 3 and 4 lack rank 2. */
export function detectMissingRanks(group: GroupData): Detector {
  return { conclude: () => (group.areRanks && !group.mayHaveMoreRanks ? findGaps(group) : []) };
}

function findGaps({ members, otherRanks }: GroupData): Evidence[] {
  const present = new Set([...members.map(({ rank }) => rank), ...otherRanks]);
  const sorted = [...present].sort((a, b) => a - b);
  const [first, last] = [sorted[0], sorted[sorted.length - 1]];
  const missingCount = last - first + 1 - present.size;
  // A job may log from a chosen few, or from one rank of each node.
  const isRegular = sorted.length > 2 && sorted.every((rank, index) => rank === first + index * (sorted[1] - first));
  if (!(missingCount > 0 && missingCount < present.size) || isRegular) return [];
  const ranks = Array.from({ length: last - first }, (_, index) => first + index).filter((rank) => !present.has(rank));
  const subject = `${ranks.length === 1 ? 'Rank' : 'Ranks'} ${listOf(ranks.map(String))}`;
  const statement = `${subject} ${ranks.length === 1 ? 'has' : 'have'} no log, though ranks run from ${first} to ${last}`;
  return [
    { kind: 'missing-rank', ranks, tags: [], step: null, statement, view: { mode: 'overlay' }, strength: 0, slack: 0 },
  ];
}
