import { listAt } from './multimap';
import { allTagsOfPart, type RunPart } from './run';

const RANK_COMPONENT = /(?:^|\/)rank[_-]?(\d+)(?=\/|$)/i;

/** Whether whole components `rankN` in these tags run from 0 without a gap, as when one process logs for all. */
export function tagsHoldRanks(tags: Iterable<string>): boolean {
  const ranks = new Set<number>();
  for (const tag of tags) {
    const digits = RANK_COMPONENT.exec(tag)?.[1];
    if (digits !== undefined) ranks.add(Number(digits));
  }
  return ranks.size > 1 && [...ranks].every((rank) => rank < ranks.size);
}

/** Gives `rank_3/loss` to rank 3, as `loss`. Tags that name no rank stay under `undefined`. */
export function splitByTagRank(parts: readonly RunPart[]): Map<number | undefined, RunPart[]> {
  const byRank = new Map<number | undefined, RunPart[]>();
  for (const part of parts) {
    const shares = new Map<number | undefined, [shown: string, raw: string][]>();
    for (const tag of allTagsOfPart(part)) {
      const digits = RANK_COMPONENT.exec(tag)?.[1];
      const shown = digits === undefined ? tag : tag.replace(RANK_COMPONENT, '').replace(/^\//, '') || 'value';
      listAt(shares, digits === undefined ? undefined : Number(digits)).push([shown, part.rawTags?.get(tag) ?? tag]);
    }
    for (const [rank, tags] of shares) listAt(byRank, rank).push({ file: part.file, rawTags: new Map(tags) });
  }
  return byRank;
}
