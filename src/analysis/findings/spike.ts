import { lowerBound } from '../../model/columns';
import { formatCount, formatNumber } from '../format-number';
import type { Detector, Evidence, Line } from './detector';
import type { GroupData } from './finding';
import { fromLevel } from './scale';
import { lowerMedian, median, spacingOf } from './statistics';
import { pointsIn, type Windows } from './windows';
import { blame, comparison } from './wording';

const MIN_POINTS = 30;
/** More than this many in one tag are its habit, such as pauses for garbage collection. */
const MAX_SPIKES = 3;
/** How many of the next highest peaks show how heavy the tag's tail is. */
const TAIL_PEAKS = 12;
/** `lead` is a peak's factor over the tallest ordinary one; `surprise` is minus the log of the chance of that lead. */
const ALONE = { lead: 2.5, surprise: 9 };
const SECONDED = { lead: 2, surprise: 5 };
const SECONDING_LEAD = 1.25;
const MAX_PAUSE_CHECKS = 8;

interface Peak {
  line: number;
  window: number;
  /** Its factor over the usual peak of that window. */
  height: number;
}

interface Spike {
  member: number;
  peakStep: number;
  /** Over the other ranks' level, in the tag's units. */
  excess: number;
  lead: number;
  surprise: number;
  /** Whether the tag has spikes on other steps too. */
  hasCompany: boolean;
  evidence: Evidence;
}

/** A brief leap on one rank, far beyond what the tail of the tag's own noise makes likely. */
export function detectSpikes(group: GroupData): Detector {
  const spikes: Spike[] = [];
  let tagsSeen = 0;
  return {
    inspect({ tag, lines, windows }) {
      if (!windows || windows.count * windows.pointsEach < MIN_POINTS) return;
      tagsSeen++;
      const peaks = tallestPeaks(windows, lines.length);
      if (peaks.length < MAX_SPIKES + 5) return;
      let count = 1;
      const leadAt = (index: number): number => peaks[index - 1].height / peaks[index].height;
      for (let more = 2; more <= MAX_SPIKES; more++) if (leadAt(more) >= ALONE.lead) count = more;
      if (leadAt(count) < SECONDING_LEAD) return;
      // Hill's estimator: the mean log ratio of the tail's peaks to its lowest.
      const tail = peaks.slice(count).map(({ height }) => Math.log(height));
      const heaviness =
        tail.slice(0, -1).reduce((sum, log) => sum + log - tail[tail.length - 1], 0) / (tail.length - 1);
      for (const peak of peaks.slice(0, count)) {
        const lead = peak.height / peaks[count].height;
        const surprise = Math.log(lead) / Math.max(heaviness, 0.02);
        spikes.push({ ...locate(group, tag, lines, windows, peak, lead), lead, surprise, hasCompany: count > 1 });
      }
    },
    conclude() {
      // The more tags, the more chances for noise to surprise.
      const caution = Math.max(0, Math.log(tagsSeen / 10)) + (group.areRanks ? 0 : 6);
      const found: Evidence[] = [];
      const left = new Set(spikes.sort((a, b) => b.lead - a.lead));
      let checks = 0;
      for (const spike of left) {
        if (spike.lead < SECONDED.lead || checks === MAX_PAUSE_CHECKS) break;
        const together = [...left].filter((one) => one.member === spike.member && one.peakStep === spike.peakStep);
        // The same pause in two timings is no second opinion.
        const isSeconded = together.some(({ excess }) => Math.abs(excess / spike.excess - 1) > 0.2);
        const { lead, surprise } = isSeconded && tagsSeen <= 200 ? SECONDED : ALONE;
        const company = spike.hasCompany && !isSeconded ? 4 : 1;
        if (spike.lead < lead * company || spike.surprise < surprise + caution) continue;
        for (const one of together) left.delete(one);
        checks++;
        if (!isPause(group, spike)) found.push(...together.map(({ evidence }) => evidence));
      }
      return found;
    },
  };
}

/** Tallest first, and one for a leap that spans neighbouring windows. The first window is warm-up. */
function tallestPeaks({ peaks, count, scale, scatters }: Windows, lineCount: number): Peak[] {
  const typical = Array.from({ length: count }, (_, window) => lowerMedian(peaks, window, peaks.length, count));
  const usual = typical.map((peak, window) =>
    Math.max(peak, lowerMedian(typical, window - 2, window + 3), scale.floor),
  );
  const tallest: Peak[] = [];
  let lowest = 0;
  for (let line = 0; line < lineCount; line++) {
    const offset = Math.exp(Math.max(0, scatters[line].mean || 0));
    let before = 0;
    let height = peaks[line * count + 1] / usual[1];
    for (let window = 1; window < count; window++) {
      const after = window + 1 < count ? peaks[line * count + window + 1] / usual[window + 1] : 0;
      if (height / offset > lowest && !(before >= height) && !(after > height)) {
        let index = Math.min(tallest.length, MAX_SPIKES + TAIL_PEAKS - 1);
        for (; index > 0 && tallest[index - 1].height < height / offset; index--) tallest[index] = tallest[index - 1];
        tallest[index] = { line, window, height: height / offset };
        if (tallest.length === MAX_SPIKES + TAIL_PEAKS) lowest = tallest[tallest.length - 1].height;
      }
      before = height;
      height = after;
    }
  }
  return tallest;
}

function locate(
  group: GroupData,
  tag: string,
  lines: Line[],
  windows: Windows,
  { line, window }: Peak,
  lead: number,
): Pick<Spike, 'member' | 'peakStep' | 'excess' | 'evidence'> {
  const { x, y, member } = lines[line];
  const [from, to] = pointsIn(lines[line], windows, window, window + 1);
  let top = from;
  for (let index = from; index < to; index++) if (Math.abs(y[index]) > Math.abs(y[top])) top = index;
  let first = top;
  while (first > 0 && Math.abs(y[first - 1]) > Math.abs(y[top]) / Math.min(lead, 4)) first--;
  const usual = fromLevel(median(windows.centre, window - 2, window + 3), windows.scale);
  const { ranks, subject, others } = blame(group, tag, lines, line);
  const slack = spacingOf(x);
  const size =
    y[top] > 0 && usual > 0 && y[top] < 1e6 * usual ? `, ${comparison(y[top], usual, others)} usual value` : '';
  const evidence: Evidence = {
    kind: 'spike',
    ranks,
    tags: [tag],
    step: x[first],
    statement: `${subject} spikes to ${formatNumber(y[top], 3)} at step ${formatCount(x[first])}${size}`,
    view: { mode: 'overlay', steps: [x[Math.max(0, first - 30)], x[Math.min(x.length - 1, top + 30)]] },
    strength: Math.log(lead),
    slack,
  };
  return { member, peakStep: x[top], excess: y[top] - usual, evidence };
}

/**
 * In a synchronous job, the others wait out one rank's pause. So the same excess shows on them at the same step, in
 * another tag, which marks the spike as a hiccup in a timing. That tag is not one that all ranks compute alike.
 */
function isPause(group: GroupData, { member, peakStep, excess, evidence }: Spike): boolean {
  const witness = (member + 1) % group.members.length;
  return group.tags.some((tag) => {
    const curve = tag === evidence.tags[0] ? undefined : group.curve(tag, witness);
    const at = curve ? lowerBound(curve.x, peakStep) : 0;
    if (!curve || curve.x[at] !== peakStep) return false;
    const usual = median(curve.y, at - 8, at + 9);
    const wait = curve.y[at] - usual;
    if (!(wait > usual && wait / excess > 0.6 && wait / excess < 1.4)) return false;
    const own = group.curve(tag, member);
    return own?.y[lowerBound(own.x, peakStep)] !== curve.y[at];
  });
}
