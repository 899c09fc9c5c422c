import type { Job, Points } from './job';
import type { Random } from './random';
import type { Style } from './styles';

/** A job before it is logged: a value for each step, which traps and faults may change. */
export interface Training {
  steps: number;
  /** It is logged every so many steps. */
  stride: number;
  ranks: number;
  ranksPerHost: number;
  /** Without noise, as are the other series. */
  loss: Float64Array;
  heldOut: Float64Array;
  /** Of one logged point, as a share. */
  lossNoise: number;
  rate: Float64Array;
  batch: Float64Array;
  memory: Float64Array;
  /** The seconds of each rank's own work, with noise. */
  work: Float64Array[];
  /** Logged as they are. */
  extra: Record<string, (step: number) => number>;
  /** Only these ranks log the loss. */
  logsLoss: (rank: number) => boolean;
  lastStepOf: (rank: number) => number;
}

export function plainTraining(random: Random, ranks: number, points: number): Training {
  const stride = random.pick(ranks > 1 ? [1, 1, 2, 5] : [1, 5, 10, 20]);
  const steps = points * stride;
  const over = (valueAt: (step: number) => number) => Float64Array.from({ length: steps }, (_, step) => valueAt(step));
  const [floor, halfLife, power] = [
    random.between(0.3, 3),
    steps * random.between(0.01, 0.08),
    random.between(0.6, 1.5),
  ];
  const fall = floor * random.between(0.8, 4);
  const loss = over((step) => floor + fall / (1 + step / halfLife) ** power);
  const [pace, jitter] = [random.pick([0.2, 0.5, 2, 6]), random.between(0.01, 0.03)];
  const load = random.wander(steps, random.pick([0, 0.005, 0.02]), 0.99);
  const workOf = (own: number) =>
    over((step) => {
      const hiccup = step === 0 ? random.between(4, 12) : random.chance(0.002) ? 1.1 * random.pareto(3) : 1;
      return own * hiccup * Math.exp(load[step]) * random.factor(jitter);
    });
  const held = random.between(10, 60);
  return {
    steps,
    stride,
    ranks,
    ranksPerHost: ranks >= 16 ? random.pick([4, 8]) : 4,
    loss,
    heldOut: loss.map((value) => 1.03 * value),
    lossNoise: random.pick([0.005, 0.02, 0.05, 0.1]),
    rate: over(
      (step) => 1e-3 * Math.min((step + 1) / (0.03 * steps), 0.55 + 0.45 * Math.cos((Math.PI * step) / steps)),
    ),
    batch: over(() => 256),
    memory: over((step) => held * (step < 10 ? 0.9 : 1)),
    work: Array.from({ length: ranks }, () => workOf(pace * random.factor(0.015))),
    extra: {},
    logsLoss: () => true,
    lastStepOf: () => Infinity,
  };
}

/** Ranks wait for the slowest, and all pause for evaluation and checkpoints. */
export function logOf(training: Training, style: Style, random: Random): Job {
  const { steps, stride, ranks, work, lossNoise } = training;
  const evalEvery = stride * Math.max(3, Math.floor(steps / stride / random.pick([8, 12, 30])));
  const slowest = work[0].map((_, step) => 1.05 * Math.max(...work.map((own) => own[step])));
  const pause = slowest[1] * random.pick([0, 10, 60]);
  let now = 0;
  const clock = slowest.map((seconds, step) => (now += seconds + (step > 0 && step % evalEvery === 0 ? pause : 0)));
  const isAveraged = random.chance(0.5);
  const shown = (values: Float64Array, step: number): number =>
    isAveraged ? values.subarray(step + 1 - stride, step + 1).reduce((a, b) => a + b) / stride : values[step];
  const stepTime = (step: number): number => (clock[step] - (clock[step - stride] ?? 0)) / stride;
  const sway = random.wander(steps / stride, lossNoise / 3, 0.8);
  // A few batches are much harder than the rest.
  const noise = (): number => random.factor(lossNoise * (random.chance(0.02) ? 1.8 : 1));

  return work.map((own, rank) => {
    const series = (valueAt: (step: number) => number, every = stride): Points => {
      const x = Float64Array.from({ length: Math.floor(steps / every) }, (_, at) => (at + 1) * every - 1).filter(
        (step) => step <= training.lastStepOf(rank),
      );
      return { x, y: Float32Array.from(x, valueAt), wallTimes: x.map((step) => clock[step]) };
    };
    const parts: Partial<Record<keyof Style, Points | false>> = {
      loss:
        training.logsLoss(rank) &&
        series((step) => shown(training.loss, step) * Math.exp(sway[Math.floor(step / stride)]) * noise()),
      ...(ranks > 1 && {
        work: series((step) => shown(own, step)),
        wait: series((step) => shown(slowest, step) - shown(own, step)),
      }),
      memory: series((step) => Math.round(50 * training.memory[step] * (rank === 0 ? 1.1 : 1)) / 50),
      ...(rank === 0 && {
        gradient: series(
          (step) =>
            Math.sqrt(training.loss[step]) * random.factor(0.1) * (random.chance(0.01) ? random.pareto(1.5) : 1),
        ),
        rate: series((step) => training.rate[step]),
        batch: series((step) => training.batch[step]),
        epoch: series((step) => Math.floor((5 * step) / steps)),
        throughput: series((step) => training.batch[step] / stepTime(step)),
        stepTime: series(stepTime),
        heldOut: series((step) => training.heldOut[step] * random.factor(0.004), evalEvery),
      }),
    };
    return Object.fromEntries([
      ...Object.entries(parts).flatMap(([part, points]) => (points && style[part] ? [[style[part], points]] : [])),
      ...Object.entries(training.extra).map(([tag, valueAt]) => [tag, series(valueAt)]),
    ]);
  });
}
