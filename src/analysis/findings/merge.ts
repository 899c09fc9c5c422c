import { groupBy } from '../../model/multimap';
import type { Evidence } from './detector';
import { type Finding, type FindingKind, type GroupData, severityOf } from './finding';
import { listOf } from './wording';

const LASTING: FindingKind[] = ['outlier', 'drift'];

/** One finding per fault, the likeliest root cause first. */
export function mergeEvidence(group: GroupData, evidence: Evidence[]): Finding[] {
  if (evidence.length === 0) return [];
  const byRanks = groupBy(evidence, ({ ranks }) => ranks.join());
  const faults = joinRanks([...byRanks.values()].flatMap(joinTags).sort(byCause));
  const labels = new Map(group.members.map(({ rank, label }) => [rank, label]));
  return faults
    .filter((fault) => !faults.some((other) => other !== fault && explains(other, fault)))
    .map(({ kind, ranks, tags, step, statement, view, strength, hosts = [], moved = [] }) => {
      const names = listOf(ranks.flatMap((rank) => labels.get(rank) ?? []));
      const [message, severity] = [`${names && `${names}: `}${statement}.`, severityOf(kind, strength)];
      return { kind, group: group.name, ranks, hosts, tags, step, severity, message, moved, view };
    });
}

/** Causes come before their effects, and what has an onset before what has none. */
function byCause(a: Evidence, b: Evidence): number {
  const tier = ({ step, hasNoOnset }: Evidence): number => (hasNoOnset ? 2 : step === null ? 1 : 0);
  return tier(a) - tier(b) || (a.step ?? 0) - (b.step ?? 0) || Number(b.ranks.length > 0) - Number(a.ranks.length > 0);
}

function beginTogether(a: Evidence, b: Evidence): boolean {
  if (a.step === null || b.step === null || Boolean(a.hasNoOnset) !== Boolean(b.hasNoOnset)) return false;
  return Math.abs(a.step - b.step) <= Math.max(a.slack, b.slack);
}

/** Joins what several tags say about the same ranks. An early end, and a later NaN, are facts in their own right. */
function joinTags(evidence: Evidence[]): Evidence[] {
  const clusters: Evidence[][] = [];
  for (const one of evidence.sort(byCause)) {
    const cluster = clusters.find(([first]) => {
      if (first.kind === 'ends-early' || one.kind === 'ends-early') return false;
      if (one.kind === 'non-finite') return first.kind !== 'non-finite' && beginTogether(first, one);
      return LASTING.includes(one.kind) || first.kind !== 'spike' || beginTogether(first, one);
    });
    if (cluster) cluster.push(one);
    else clusters.push([one]);
  }
  return clusters.map((cluster) => {
    const earliest = cluster.find(({ isIndirect, hasNoOnset }) => !isIndirect && !hasNoOnset) ?? cluster[0];
    const isEarly = (one: Evidence): number => Number(one.kind === 'non-finite' || beginTogether(earliest, one));
    // The start of a lasting change can look like a spike.
    const isLasting = (one: Evidence): number => Number(one.kind !== 'spike' && one.strength > 0.5);
    cluster.sort((a, b) => isEarly(b) - isEarly(a) || isLasting(b) - isLasting(a) || b.strength - a.strength || 0);
    return { ...cluster[0], tags: [...new Set(cluster.flatMap(({ tags }) => tags))] };
  });
}

/** Ranks that fail in the same way at the same time, such as those of one machine, are one fault. */
function joinRanks(faults: Evidence[]): Evidence[] {
  const joined: Evidence[] = [];
  for (const fault of faults) {
    const twin = joined.find(
      (other) =>
        other.kind === fault.kind &&
        other.tags[0] === fault.tags[0] &&
        other.isIndirect === fault.isIndirect &&
        other.ranks.length > 0 &&
        fault.ranks.length > 0 &&
        beginTogether(other, fault),
    );
    if (twin) {
      twin.ranks = [...new Set([...twin.ranks, ...fault.ranks])].sort((a, b) => a - b);
      twin.tags = [...new Set([...twin.tags, ...fault.tags])];
    } else joined.push(fault);
  }
  return joined;
}

/** Whether `effect` is only what `cause` does to the other ranks. */
function explains(cause: Evidence, effect: Evidence): boolean {
  if (!LASTING.includes(effect.kind) || cause.isIndirect || cause.ranks.length === 0) return false;
  return (effect.isIndirect === true || effect.ranks.length === 0) && beginTogether(cause, effect);
}
