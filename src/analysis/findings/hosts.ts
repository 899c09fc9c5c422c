import { groupBy } from '../../model/multimap';
import type { GroupData } from './finding';

/** The ranks of each machine. Empty unless the job has several machines, and some of them several ranks. */
export function ranksByHost({ members, areRanks }: GroupData): Map<string, number[]> {
  const hosts = [...groupBy(members, ({ host }) => host ?? '')];
  if (!areRanks || hosts.length < 2 || hosts.length === members.length || hosts.some(([host]) => !host))
    return new Map();
  return new Map(hosts.map(([host, own]) => [host, own.map(({ rank }) => rank)]));
}

/**
 * The machines whose ranks together are exactly `ranks`. Empty if any machine has only some of its ranks among them.
 */
export function hostsFilledBy(group: GroupData, ranks: number[]): string[] {
  if (ranks.length < 2) return [];
  const blamed = new Set(ranks);
  const filled = [...ranksByHost(group)].filter(([, own]) => own.every((rank) => blamed.has(rank)));
  return filled.flatMap(([, own]) => own).length === ranks.length ? filled.map(([host]) => host) : [];
}
