import { lowerBound } from '../../model/columns';
import { formatCount, formatNumber } from '../format-number';
import type { Detector, Evidence, MemberCurve, TagData } from './detector';
import type { GroupData, Waiting } from './finding';
import { fromLevel, roughnessOf } from './levels';
import { type TallPeak, tallPeaksOf, topOf } from './peaks';
import { median, spacingOf } from './statistics';
import { isTiming } from './timings';
import { isFalling } from './track';
import type { Windows } from './windows';
import { blame, comparison } from './wording';

// Finds a brief leap on one rank, such as a bad batch causes. `peaks.ts` measures each tag's tallest peaks: their
// "lead" over ordinary ones, and their "surprise". A peak needs less of both if another tag "seconds" it, by peaking on
// the same rank and step. Harmless pauses, as for a checkpoint, are then weeded out.

const MIN_POINTS = 30;
const MIN_SURPRISE = 8;
const MIN_LEAD = 3.5;
const MIN_SECONDED_LEAD = 2.5;
/** The lead needed, when no other tag seconds it, by one of several spikes in a tag or by one during warm-up. */
const MIN_DOUBTFUL_LEAD = 15;
const WARM_UP_POINTS = 30;
/** What it adds to the surprise that another tag has one of its tallest peaks on the same rank and step. */
const SECONDING_SURPRISE = 2.5;
/** A lower peak seconds nothing: even a smooth tag has a tallest one. */
const MIN_SECONDING_HEIGHT = 1.5;
/** Among more tags than this, many move together and one will always second another. */
const MAX_SECONDING_TAGS = 200;
const MAX_CANDIDATES = 8;
/** A loss has no pauses, so there a leap of this factor, and of this many times its own noise, needs no surprise. */
const MIN_LOSS_FACTOR = 40;
const MIN_LOSS_DEVIATIONS = 5.2;
/** In fewer points than this, a timing's one ordinary pause may look unique. Such pauses reach `PAUSE_FACTOR`. */
const FEW_POINTS = 1000;
const PAUSE_FACTOR = 40;
/** Leaps on one rank that are within this share of each other are a chore of that rank, such as a checkpoint. */
const CHORE_TOLERANCE = 0.35;

/** A tall peak that may be a spike, or may second one. */
interface Sighting extends TallPeak {
  tag: string;
  member: number;
  peakStep: number;
  isEarly: boolean;
  /** What its size and the shape of its tag make of it. */
  looksLike?: 'loss spike' | 'pause' | 'timing';
  /** How far it is above the other ranks, in the tag's units. */
  excess: number;
  /** The same in words. */
  leap: string;
  /** Absent where the peak can only second another. */
  evidence?: Evidence;
}

export function detectSpikes(group: GroupData): Detector {
  const sightings: Sighting[] = [];
  const maySecond = group.tags.length <= MAX_SECONDING_TAGS;
  return {
    inspect(data) {
      const { lines, windows } = data;
      if (!windows || windows.count * windows.pointsEach < MIN_POINTS) return;
      for (const peak of tallPeaksOf(windows, lines, maySecond ? MIN_SECONDING_HEIGHT : MIN_LEAD)) {
        const counts = maySecond ? peak.height >= MIN_SECONDING_HEIGHT : peak.lead >= MIN_LEAD;
        if (counts) sightings.push(sightingOf(group, data, windows, peak));
      }
    },
    *conclude() {
      // The more tags, the more chances for noise to surprise.
      const caution = !group.areRanks ? 6 : group.members.length === 2 ? 2 : 0;
      const needed = MIN_SURPRISE + Math.max(0, Math.log(group.tags.length / 15)) + caution;
      const found: Evidence[] = [];
      const left = new Set(sightings.sort((a, b) => b.lead - a.lead));
      let candidates = 0;
      for (const spike of left) {
        if (candidates === MAX_CANDIDATES) break;
        if (!spike.evidence) continue;
        const together = sightings.filter((one) => one.member === spike.member && one.peakStep === spike.peakStep);
        for (const one of together) left.delete(one);
        // Two tags with the same excess have timed the same pause, so one does not second the other.
        const second = together.find(({ excess }) => maySecond && Math.abs(excess / spike.excess - 1) > 0.05);
        const isDoubtful = spike.isEarly ? !second?.evidence : spike.hasCompany && !second;
        const lead = isDoubtful ? MIN_DOUBTFUL_LEAD : second ? MIN_SECONDED_LEAD : MIN_LEAD;
        const surprise = spike.surprise + (second ? second.surprise + SECONDING_SURPRISE : 0);
        const isLossSpike = spike.looksLike === 'loss spike' && !isDoubtful && maySecond && caution === 0;
        if (!isLossSpike && (spike.lead < lead || surprise < needed)) continue;
        if (!second && (spike.looksLike === 'pause' || isRecurring(spike, sightings))) continue;
        candidates++;
        if (!(isLossSpike && second?.evidence) && (yield* isPause(group, spike))) continue;
        const moved = together
          .filter(({ tag }) => tag !== spike.tag)
          .map(({ tag, peakStep, leap }) => ({
            tag,
            step: peakStep,
            message: `${tag} ${leap} at step ${formatCount(peakStep)}.`,
          }));
        found.push({ ...spike.evidence, tags: [...new Set(together.map(({ tag }) => tag))], moved });
      }
      return found;
    },
  };
}

function sightingOf(group: GroupData, data: TagData, windows: Windows, peak: TallPeak): Sighting {
  const { tag, role, lines } = data;
  const { x, y, member } = lines[peak.line];
  const top = topOf(lines[peak.line], windows, peak.window);
  const usual = fromLevel(median(windows.centre, peak.window - 2, peak.window + 3), windows.scale);
  const sighting = {
    ...peak,
    tag,
    member,
    peakStep: x[top],
    isEarly: top < Math.min(WARM_UP_POINTS, x.length / 8),
    excess: y[top] - usual,
    leap: `leaps from ${formatNumber(usual, 3)} to ${formatNumber(y[top], 3)}`,
  };
  if (peak.lead < MIN_SECONDED_LEAD) return sighting;
  let first = top;
  while (first > 0 && Math.abs(y[first - 1]) > Math.abs(y[top]) / Math.sqrt(peak.lead)) first--;
  const { ranks, subject, others } = blame(group, tag, lines, peak.line);
  const factor = y[top] / usual;
  // One slow step costs nothing, and every cluster has them.
  if (factor > 0 && factor < PAUSE_FACTOR && (role === 'wait' || isTiming(data))) return sighting;
  const size = usual > 0 && factor >= 2 && factor < 1e6 ? `, ${comparison(y[top], usual, others)} usual value` : '';
  const evidence: Evidence = {
    kind: 'spike',
    ranks,
    tags: [tag],
    step: x[first],
    statement: `${subject} spikes to ${formatNumber(y[top], 3)} at step ${formatCount(x[first])}${size}`,
    view: { mode: 'overlay', steps: [x[Math.max(0, first - 30)], x[Math.min(x.length - 1, top + 30)]] },
    strength: Math.log(peak.lead),
    slack: spacingOf(x),
  };
  return { ...sighting, evidence, looksLike: looksOf(windows, lines, peak.line, top, factor) };
}

function looksOf(
  windows: Windows,
  lines: MemberCurve[],
  line: number,
  top: number,
  factor: number,
): Sighting['looksLike'] {
  if (!isFalling(windows)) {
    const isShort = lines.length * windows.count * windows.pointsEach < FEW_POINTS;
    // The last step often saves a checkpoint.
    const isLast = top === lines[line].x.length - 1;
    return isLast || (isShort && factor > 0 && factor < PAUSE_FACTOR) ? 'pause' : 'timing';
  }
  // For normal noise, roughness is within 5% of the standard deviation.
  const noise = median([0, 1, 2, 3, 4].map((next) => roughnessOf(lines[(line + next) % lines.length], windows.scale)));
  const deviations = Math.log(factor) / noise;
  return factor >= MIN_LOSS_FACTOR && deviations >= MIN_LOSS_DEVIATIONS ? 'loss spike' : undefined;
}

function isRecurring(spike: Sighting, sightings: Sighting[]): boolean {
  const isAlike = (one: Sighting): boolean =>
    one.tag === spike.tag && one.member === spike.member && Math.abs(one.excess / spike.excess - 1) <= CHORE_TOLERANCE;
  return spike.looksLike === 'timing' && sightings.some((one) => one !== spike && isAlike(one));
}

/**
 * In a synchronous job, the others wait out one rank's pause. So the same excess shows on them at the same step, in
 * another tag, which marks the spike as a hiccup in a timing. That tag is not one that all ranks compute alike.
 */
function* isPause(group: GroupData, { tag: spiking, member, peakStep, excess }: Sighting): Waiting<boolean> {
  const lastWallTimes = group.members.map((_, other) => (other === member ? -Infinity : group.lastWallTimeOf(other)));
  const witness = lastWallTimes.reduce((best, time, other) => (time > lastWallTimes[best] ? other : best), member);
  const showsWait = (tag: string): boolean => {
    const curve = group.curve(tag, witness);
    const at = curve ? lowerBound(curve.x, peakStep) : 0;
    if (!curve || curve.x[at] !== peakStep) return false;
    const around = Float64Array.from(curve.y.subarray(Math.max(0, at - 10), at + 11));
    const usual = median(around);
    const wait = curve.y[at] - usual;
    if (!(usual > 0 && wait > usual && wait / excess > 0.6 && wait / excess < 1.4)) return false;
    if (wait < 8 * median(around.map((value) => Math.abs(value - usual)))) return false;
    const own = group.curve(tag, member);
    return own?.y[lowerBound(own.x, peakStep)] !== curve.y[at];
  };
  for (const tag of group.tags.filter((each) => each !== spiking)) {
    yield* group.open?.(tag, [witness, member]) ?? [];
    if (showsWait(tag)) return true;
  }
  return false;
}
