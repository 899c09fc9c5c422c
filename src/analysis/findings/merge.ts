import { groupBy } from '../../model/multimap';
import type { Evidence } from './detector';
import { type Finding, type FindingKind, type GroupData, isNote, severityOf } from './finding';
import { hostsFilledBy } from './hosts';
import { listOf } from './wording';

// Turns evidence into findings. One fault leaves many traces: a slow rank shows in several of its timings, in the waits
// of all other ranks, and in the job's pace. These are joined or dropped, so that the fault is reported once.

const LASTING: FindingKind[] = ['outlier', 'drift'];
/** Evidence of another kind is not joined to these merely because it blames the same ranks. */
const NEVER_JOINED: FindingKind[] = ['ends-early', 'hang', 'intermittent', 'moving-straggler'];
const SLOW_RANKS: FindingKind[] = ['outlier', 'intermittent', 'moving-straggler'];
/** With no rank to blame, a message of these kinds begins with the name of the job. */
const OF_JOBS: FindingKind[] = ['loss-spike', 'diverges', 'slowdown', 'leak', 'overfits'];
/** These name a machine if they blame all of its ranks. */
const OF_HOSTS: FindingKind[] = ['outlier', 'drift', 'intermittent', 'ends-early', 'hang'];

/** One piece of evidence per fault. */
export function mergeEvidence(evidence: Evidence[]): Evidence[] {
  if (evidence.length === 0) return [];
  const byRanks = groupBy(withoutParts(evidence), ({ ranks }) => ranks.join());
  const faults = joinRanks([...byRanks.values()].flatMap(joinTags).sort(byCause));
  return faults.filter((fault) => !faults.some((other) => other !== fault && explains(other, fault)));
}

/**
 * Adds what a job's own past shows, unless a rank is to blame for it. Where a run differs both from its past and from
 * the runs that it was grouped with, only the first is kept, since it says more.
 */
export function withOwnPast(faults: Evidence[], own: Evidence[]): Evidence[] {
  if (own.length === 0) return faults;
  const isSame = (fault: Evidence, one: Evidence): boolean =>
    fault.kind !== 'non-finite' && one.ranks.length > 0 && `${fault.ranks}` === `${one.ranks}` && overlap(fault, one);
  const kept = faults.filter((fault) => !own.some((one) => isSame(fault, one)));
  return [...kept, ...own.filter((one) => one.ranks.length > 0 || !kept.some((fault) => accountsFor(fault, one)))];
}

/** The likeliest root cause first. */
export function toFindings(group: GroupData, faults: Evidence[]): Finding[] {
  if (faults.length === 0) return [];
  const labels = new Map(group.members.map(({ rank, label }) => [rank, label]));
  return faults
    .sort(byCause)
    .map(({ kind, ranks, tags, step, endStep, statement, namesRanks, view, strength, moved = [] }) => {
      const hosts = OF_HOSTS.includes(kind) ? hostsFilledBy(group, ranks) : [];
      const blamed = listOf(ranks.flatMap((rank) => labels.get(rank) ?? []));
      const names = hosts.length > 0 ? `Host${hosts.length > 1 ? 's' : ''} ${listOf(hosts)} (${blamed})` : blamed;
      const isOfJob = ranks.length === 0 && OF_JOBS.includes(kind);
      const subject = namesRanks ? '' : isOfJob ? group.name : names;
      return {
        kind,
        group: group.name,
        ranks,
        hosts,
        tags: [...new Set([...tags, ...moved.map(({ tag }) => tag)])],
        step,
        ...(endStep !== undefined && { endStep }),
        severity: severityOf(kind, strength),
        message: `${subject && `${subject}: `}${statement}.`,
        moved,
        view,
      };
    });
}

/** Causes come before their effects, and what has an onset before what has none. */
function byCause(a: Evidence, b: Evidence): number {
  const tier = ({ kind, step, hasNoOnset }: Evidence): number =>
    isNote(kind) ? 3 : hasNoOnset ? 2 : step === null ? 1 : 0;
  return tier(a) - tier(b) || (a.step ?? 0) - (b.step ?? 0) || Number(b.ranks.length > 0) - Number(a.ranks.length > 0);
}

function beginTogether(a: Evidence, b: Evidence): boolean {
  if (a.step === null || b.step === null || Boolean(a.hasNoOnset) !== Boolean(b.hasNoOnset)) return false;
  return Math.abs(a.step - b.step) <= Math.max(a.slack, b.slack);
}

function overlap(a: Evidence, b: Evidence): boolean {
  const endOf = ({ kind, step, endStep }: Evidence): number => endStep ?? (kind === 'spike' ? (step ?? NaN) : Infinity);
  const slack = Math.max(a.slack, b.slack);
  return (a.step ?? NaN) <= endOf(b) + slack && (b.step ?? NaN) <= endOf(a) + slack;
}

/** Whether what the whole job shows is the work of the ranks that `fault` blames. */
function accountsFor(fault: Evidence, own: Evidence): boolean {
  if (own.kind === 'slowdown')
    return (
      SLOW_RANKS.includes(fault.kind) && (fault.kind === 'outlier' ? beginTogether(fault, own) : overlap(fault, own))
    );
  if (own.kind === 'leak') return fault.kind === 'drift' && fault.tags.includes(own.tags[0]);
  return own.kind === 'loss-spike' && fault.kind === 'spike' && beginTogether(fault, own);
}

/**
 * Drops evidence that is part of a larger pattern, and adds its tags to that. Each turn of a moving straggler looks
 * like an outlier, and each step on which a rank is slow like a spike.
 */
function withoutParts(evidence: Evidence[]): Evidence[] {
  const wholes = evidence.filter(({ kind }) => kind === 'moving-straggler' || kind === 'intermittent');
  return evidence.filter((part) => {
    const whole = wholes.find(({ ranks, tags }) => {
      const isOfIt = part.ranks.every((rank) => ranks.includes(rank));
      return part.kind === 'outlier'
        ? isOfIt || part.isIndirect
        : isOfIt && part.tags[0] === tags[0] && (part.kind === 'spike' || part.kind === 'drift');
    });
    if (whole) whole.tags = [...new Set([...whole.tags, ...part.tags])];
    return !whole;
  });
}

/** Joins what several tags say about the same ranks. An early end, and a later NaN, are facts in their own right. */
function joinTags(evidence: Evidence[]): Evidence[] {
  const clusters: Evidence[][] = [];
  for (const one of evidence.sort(byCause)) {
    const cluster = clusters.find(([first]) => {
      if (NEVER_JOINED.includes(first.kind) || NEVER_JOINED.includes(one.kind))
        return first.kind === one.kind && one.kind !== 'ends-early';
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
  if (effect.kind === 'hang') return cause.kind === 'ends-early';
  if (!LASTING.includes(effect.kind) || cause.isIndirect || cause.ranks.length === 0) return false;
  return (effect.isIndirect === true || effect.ranks.length === 0) && beginTogether(cause, effect);
}
