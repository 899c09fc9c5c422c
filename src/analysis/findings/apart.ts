import { formatCount } from '../format-number';
import type { Detector, Evidence, MemberCurve } from './detector';
import type { GroupData } from './finding';
import { hostsFilledBy } from './hosts';
import { fromLevel } from './levels';
import { isChore } from './roles';
import { lowerMedian, median, scatterOf } from './statistics';
import { isTiming } from './timings';
import { isFalling, trackOf } from './track';
import type { Windows } from './windows';
import { blame, comparison } from './wording';

// Finds a rank that differs from its first step on, such as one on a slower device. With no onset to go by, this could
// also be how the job is built, so the bar is high. Gaps are logarithms of factors: see `windows.ts`.

const MIN_POINTS = 48;
const MIN_GAP = Math.log(2);
/** The least gap in a timing. A pipeline's last stage, with its output layer, is up to 1.4 times as slow by design. */
const MIN_TIMING_GAP = Math.log(1.5);
/** Rank 0 logs more than the rest, which takes time, but not this much. */
const MIN_GAP_ON_RANK_0 = Math.log(1.7);
/** The others agree closely if each is within this share of the suspect's gap from their middle, and within 20%. */
const MAX_OTHERS_SHARE = 0.15;
const MAX_OTHERS_GAP = Math.log(1.2);
/** More ranks than this share, all apart from the start, are a pipeline stage or another kind of machine. */
const MAX_SHARE_APART = 1 / 16;
/**
 * A tag must be this noisy, since a constant offset in a gauge is normal. Rank 0 often holds more memory, and needs
 * more.
 */
const MIN_ROUGHNESS = 0.02;
const MIN_ROUGHNESS_ON_RANK_0 = 0.06;
/** Past this correlation a gap wanders, as that of a validation shard does; a slow device's gap is steady. */
const MAX_CORRELATION = 0.5;

/** A rank whose noisy measurement is apart from the very first step, while the others agree closely. */
export function detectApartFromStart(group: GroupData): Detector {
  const suspects: { member: number; evidence: Evidence; isDespiteRole: boolean }[] = [];
  const tagCounts = group.members.map(() => 0);
  return {
    inspect(data) {
      const { tag, role, lines, windows } = data;
      for (const { member } of lines) tagCounts[member]++;
      if (!group.areRanks || !windows || lines.length < 3 || windows.count * windows.pointsEach < MIN_POINTS) return;
      if (role === 'memory') return;
      const isWork = isTiming(data) && !isChore(tag);
      const slow = isWork ? linesSlow(group, lines, windows) : [];
      for (const line of new Set([...slow, ...linesApart(windows)])) {
        const evidence = judge(group, tag, lines, line, windows, slow.includes(line));
        if (!evidence) continue;
        const { member } = lines[line];
        const isDespiteRole = isWork && group.members[member].rank === 0 && evidence.strength >= MIN_GAP_ON_RANK_0;
        suspects.push({ member, evidence, isDespiteRole });
      }
    },
    // A rank that logs other tags than the rest has another role, so it may well have other values.
    conclude: () =>
      suspects
        .filter(
          ({ member, isDespiteRole }) =>
            tagCounts[member] === median(tagCounts) || (isDespiteRole && tagCounts[member] > median(tagCounts)),
        )
        .map(({ evidence }) => evidence),
  };
}

/**
 * The lines of a timing that are slow throughout, if they are few, or are all the ranks of one machine among three or
 * more.
 */
function linesSlow(group: GroupData, lines: MemberCurve[], { scatters }: Windows): number[] {
  const middle = lowerMedian(scatters.map(({ mean }) => mean));
  const gaps = scatters.map(({ mean }) => mean - middle);
  const most = gaps.reduce((a, b) => (b > a ? b : a), 0);
  if (most < MIN_TIMING_GAP) return [];
  const slow = gaps.flatMap((gap, line) => (gap > most / 2 ? [line] : []));
  const rest = gaps
    .filter((gap) => gap <= most / 2)
    .map(Math.abs)
    .sort((a, b) => a - b);
  if (rest[Math.ceil(0.9 * (rest.length - 1))] > Math.min(MAX_OTHERS_GAP, MAX_OTHERS_SHARE * most)) return [];
  if (slow.length <= Math.max(1, MAX_SHARE_APART * lines.length)) return slow;
  const hosts = hostsFilledBy(
    group,
    slow.map((line) => group.members[lines[line].member].rank),
  );
  return hosts.length === 1 && 3 * slow.length <= lines.length ? slow : [];
}

/** The few lines that lie far from the middle on either side, while the rest agree closely. */
function linesApart({ scatters }: Windows): number[] {
  const means = scatters.map(({ mean }) => mean);
  const middle = median(means);
  const distances = means.map((mean) => Math.abs(mean - middle));
  const apart = distances.flatMap((distance, line) => (distance >= MIN_GAP ? [line] : []));
  if (apart.length === 0 || apart.length > Math.max(1, MAX_SHARE_APART * means.length)) return [];
  const rest = distances.filter((distance) => distance < MIN_GAP).sort((a, b) => a - b);
  const spread = rest[Math.ceil(0.9 * (rest.length - 1))];
  return apart.filter((line) => spread <= Math.min(MAX_OTHERS_GAP, MAX_OTHERS_SHARE * distances[line]));
}

function judge(
  group: GroupData,
  tag: string,
  lines: MemberCurve[],
  line: number,
  windows: Windows,
  isSlow: boolean,
): Evidence | undefined {
  const { gaps, others, noise, roughness, windowAt } = trackOf(windows, lines, line);
  const gap = median(gaps);
  const leastRoughness = group.members[lines[line].member].rank === 0 ? MIN_ROUGHNESS_ON_RANK_0 : MIN_ROUGHNESS;
  // A loss differs with each rank's share of the data.
  if (isSlow ? !(gap > 0) : roughness < leastRoughness || isFalling(windows) || !(Math.abs(gap) >= MIN_GAP))
    return undefined;
  const isApart = (value: number): boolean => value / gap >= 0.5;
  if (!isApart(median(gaps, 0, 3)) || gaps.filter(isApart).length < 0.85 * gaps.length) return undefined;

  const own = scatterOf(gaps);
  const isSteady = isSlow && own.deviation < gap / 8;
  if (!isSteady && Math.max(noise.correlation, own.correlation) > MAX_CORRELATION) return undefined;
  if (Math.abs(gap) < (10 * Math.max(noise.deviation, own.deviation)) / Math.sqrt(gaps.length)) return undefined;
  const { ranks, subject, others: whose } = blame(group, tag, lines, line);
  const reference = median(others);
  const how = comparison(fromLevel(reference + gap, windows.scale), fromLevel(reference, windows.scale), whose);
  const step = Math.max(lines[line].x[0], windows.starts[windowAt[0]]);
  return {
    kind: 'outlier',
    ranks,
    tags: [tag],
    step,
    statement: `${subject} is ${how} from its start at step ${formatCount(step)}`,
    view: { mode: 'overlay' },
    strength: gap > 0 ? gap : 0.1,
    slack: 0,
    hasNoOnset: true,
  };
}
