import type { Finding, FindingKind } from '../../src/analysis/findings/finding';
import { type Job, keepPoints } from './job';
import type { Random } from './random';

export interface Truth {
  kind: FindingKind;
  rank: number;
  step: number | null;
  /** How far off the reported step may be. */
  tolerance: number;
}

interface Site {
  job: Job;
  rank: number;
  step: number;
  /** Steps from one point to the next, and from the first to the last. */
  stride: number;
  span: number;
  random: Random;
}

/** Changes one rank's values of a tag from `step` on. */
function alter(job: Job, rank: number, tag: string, step: number, change: (value: number, since: number) => number) {
  const { x, y } = job[rank][tag];
  job[rank][tag] = { x, y: y.map((value, index) => (x[index] >= step ? change(value, x[index] - step) : value)) };
}

function slowDown(job: Job, rank: number, step: number) {
  const extra = 2 * job[rank].get_time.y.toSorted()[job[rank].get_time.y.length >> 1];
  alter(job, rank, 'get_time', step, (value) => 3 * value);
  job.forEach((_, other) => other !== rank && alter(job, other, 'sync_time', step, (value) => value + extra));
}

/** Each is at most half the size of the same fault in the recorded jobs. It changes `job`, and says what to expect. */
export const FAULTS = {
  slow({ job, rank, step, stride }) {
    slowDown(job, rank, step);
    return { kind: 'outlier', step, tolerance: 20 * stride };
  },
  'slow from the start'({ job, rank }) {
    slowDown(job, rank, 0);
    return { kind: 'outlier', step: 0, tolerance: Infinity };
  },
  spike({ job, rank, step }) {
    const { x, y } = job[rank]['Loss/train'];
    const around = (values: Float32Array) => values.filter((_, i) => Math.abs(i - x.indexOf(step)) <= 5).sort()[5];
    const [loss, norm] = [around(y), around(job[rank]['Norm/grad'].y)];
    alter(job, rank, 'Loss/train', step, (value, since) => (since === 0 ? 140 * loss : value));
    alter(job, rank, 'Norm/grad', step, (value, since) => (since === 0 ? 10 * norm : value));
    return { kind: 'spike', step, tolerance: 0 };
  },
  drift({ job, rank, step, stride, random }) {
    let gap = 0;
    alter(job, rank, 'Norm/weights', step, (value) => value * (1 + (gap = 0.97 * gap + 1.2e-4 * random.normal())));
    return { kind: 'drift', step, tolerance: 10 * stride };
  },
  leak({ job, rank, step, span }) {
    alter(job, rank, 'memory_mb', step, (value, since) => value + (45 * since) / (span - step));
    return { kind: 'drift', step, tolerance: 0.3 * span };
  },
  nan({ job, rank, step }) {
    job.forEach((_, other) => {
      alter(job, other, 'Loss/train', other === rank ? step : step + 1, () => NaN);
      alter(job, other, 'Norm/weights', step, () => NaN);
    });
    return { kind: 'non-finite', step, tolerance: 0 };
  },
  'early end'({ job, rank, step, stride }) {
    job[rank] = keepPoints([job[rank]], (kept) => kept < step)[0];
    return { kind: 'ends-early', step, tolerance: stride };
  },
  'missing rank'({ job, rank }) {
    job[rank] = undefined;
    return { kind: 'missing-rank', step: null, tolerance: 0 };
  },
} satisfies Record<string, (site: Site) => Omit<Truth, 'rank'>>;

export type FaultName = keyof typeof FAULTS;

/** A copy of a healthy job, with the fault on a random rank from a random step between 15% and 85% of the way. */
export function injectFault(healthy: Job, name: FaultName, random: Random): { job: Job; truth: Truth } {
  const job = healthy.map((tags) => ({ ...tags }));
  // Only a gap can show that a rank is missing.
  const rank = name === 'missing rank' ? 1 + random.below(job.length - 2) : random.below(job.length);
  const { x } = job[rank].get_time;
  const step = x[Math.floor(random.between(0.15, 0.85) * x.length)];
  const site = { job, rank, step, stride: x[1] - x[0], span: x.at(-1), random };
  return { job, truth: { ...FAULTS[name](site), rank } };
}

/** The first finding has the right kind, rank and step, and none blames another rank. */
export function isFound(findings: Finding[], { kind, rank, step, tolerance }: Truth): boolean {
  const [first] = findings;
  if (first?.kind !== kind || first.ranks.join() !== String(rank)) return false;
  return Math.abs(first.step - step) <= tolerance && findings.every(({ ranks }) => ranks.every((one) => one === rank));
}
