import { type Job, keepPoints, type Points } from './job';
import type { Random } from './random';

const RANK_COUNTS = [3, 3, 3, 4, 4, 4, 4, 4, 6, 8, 8, 8, 8, 12, 16, 16, 32, 64];

/** A healthy synchronous job with the tags of the recorded ones, and the quirks that fool simple detectors. */
export function generateJob(random: Random, rankCount = random.pick(RANK_COUNTS)): Job {
  const count = random.pick(rankCount > 64 ? [200, 400] : [120, 200, 400, 400, 800, 1500]);
  const stride = random.pick([1, 1, 1, 10, 50]);
  const x = Float64Array.from({ length: count }, (_, index) => index * stride);
  const series = (valueAt: (index: number) => number): Points => ({
    x,
    y: new Float32Array(count).map((_, i) => valueAt(i)),
  });
  const ranks = Array.from({ length: rankCount }, (_, rank) => rank);

  const fallPoints = count * random.between(0.02, 0.15);
  const floor = random.pick([0.002, 0.02, 0.4]);
  const lossAt = (index: number): number => floor + Math.exp(-index / fallPoints);
  const lossNoise = random.pick([0.03, 0.2, 0.6, 0.9]);
  const sharedLoss = random.wander(count, lossNoise / 3, 0.7);
  const norm = random.wander(count, 0.002, 0.9);
  const weights = series((i) => 14 - 4 * Math.exp(-i / fallPoints) + norm[i]);
  const rate = series((i) => 0.005 * (1 + Math.cos((Math.PI * i) / count)));

  const timingNoise = random.between(0.1, 0.5);
  const machineLoad = random.wander(count, 0.15, 0.95);
  const pauseChance = random.pick([0, 0, 0.0005, 0.003, 0.02]);
  const stageSpread = random.pick([0, 0, 0, 0.3]);
  const stageCosts = [0, 1, 2, 3].map(() => random.between(-stageSpread, stageSpread));
  const getTimes = ranks.map((rank) => {
    const pace = 0.003 * random.factor(0.03) * Math.exp(stageCosts[rank % 4]);
    return series((i) => {
      const pause = i === 0 || random.chance(pauseChance) ? 0.05 * random.factor(0.5) : 0;
      return pace * Math.exp(machineLoad[i]) * random.factor(timingNoise) + pause;
    });
  });
  const slowest = x.map((_, i) => Math.max(...getTimes.map(({ y }) => y[i])) + 0.005 * random.factor(0.3));

  const validEvery = random.pick([10, 20, 50]);
  const validWobble = random.wander(count, 0.3, 0.97);
  const rankZeroExtra = random.pick([0, 0, 40, 400]);
  const memoryGrowth = random.pick([0, 0, 20]);
  const tailPower = random.between(2, 4);

  return ranks.map((rank) => {
    const loss = series((i) => lossAt(i) * Math.exp(sharedLoss[i]) * random.factor(lossNoise));
    const shardFloor = floor * random.factor(floor < 0.1 ? 1 : 0.1);
    const shardWobble = random.wander(count, floor < 0.1 ? 0.25 : 0.02, 0.98);
    const valid = series((i) => lossAt(i) - floor + shardFloor * Math.exp(validWobble[i] + shardWobble[i]));
    const queue = random.wander(count, 8, 0.97);
    let held = 280 + random.normal() + (rank === 0 ? rankZeroExtra : 0);
    const tags = {
      'Loss/train': loss,
      'Loss/valid': keepPoints([{ valid }], (step) => step % (validEvery * stride) === 0)[0].valid,
      'Norm/grad': series((i) => Math.sqrt(loss.y[i]) * random.factor(0.1 + lossNoise / 3)),
      'Norm/weights': { x, y: weights.y.slice() },
      learning_rate: rate,
      get_time: getTimes[rank],
      put_time: series(() => 0.0007 * random.factor(0.5) * random.pareto(tailPower)),
      sync_time: series((i) => (slowest[i] - getTimes[rank].y[i]) * random.factor(0.05)),
      batches_per_second: series((i) => random.factor(0.04) / slowest[i]),
      buffer_size: series(() => (random.chance(0.005) ? 23 - random.below(10) : 24)),
      queue_length: series((i) => Math.max(0, Math.round(40 + queue[i]))),
      memory_mb: series((i) => (held += random.chance(3 / count) ? random.unit() : 0) + (memoryGrowth * i) / count),
      advantage: series(() => random.normal() * random.factor(0.3)),
      undefined_at_times: series(() => (random.chance(0.1) ? NaN : random.unit())),
    };
    return rank === 0 ? { ...tags, checkpoint_time: series(() => random.factor(1)) } : tags;
  });
}

/** As if each writer's buffer held a few last points. */
export function withRaggedEnds(job: Job, random: Random): Job {
  const { x } = job[0].get_time;
  const lastSteps = job.map(() => x[x.length - 1 - random.below(0.03 * x.length)]);
  return keepPoints(job, (step, rank) => step <= lastSteps[rank]);
}
