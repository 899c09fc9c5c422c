import { type Finding, type FindingKind, isNote } from '../../src/analysis/findings/finding';
import { findingsOf } from './job';
import { Random } from './random';
import { type Style, styleWith } from './styles';
import { logOf, plainTraining, type Training } from './training';

interface Answer {
  kind: FindingKind;
  ranks?: number[];
  hosts?: string[];
  /** The steps between which it must begin. */
  from: number;
  to: number;
}

interface Scenario {
  needs?: (keyof Style)[];
  ranks?: number[];
  points?: number[];
  /** Changes the training, and says what must be found. `onset` is a step between 25% and 80% of the way. */
  play(training: Training, random: Random, onset: number): Answer | void;
}

function scale(values: Float64Array, factorAt: (step: number) => number): void {
  values.forEach((value, step) => (values[step] = value * factorAt(step)));
}

const scaleLosses = ({ loss, heldOut }: Training, factorAt: (step: number) => number): void =>
  [loss, heldOut].forEach((values) => scale(values, factorAt));
const near = (step: number, { stride }: Training, points = 3) => ({
  from: step - points * stride,
  to: step + points * stride,
});
const SOME_RANKS = [4, 8, 8, 16];
const RANK_POINTS = [150, 300, 500];

/** Healthy jobs that look as if they were not. */
export const TRAPS = {
  plain: { ranks: [1, 1, 4, 8], play() {} },
  'very short': { ranks: [1, 1, 4], points: [8, 12, 25, 40], play() {} },
  'rate decays': {
    play(training, _, onset) {
      scale(training.rate, (step) => (step >= onset ? 0.1 : 1));
      scaleLosses(training, (step) => (step >= onset ? 0.7 : 1));
    },
  },
  'drops at each epoch': {
    play: (training) => scaleLosses(training, (step) => 0.75 ** Math.floor((3 * step) / training.steps)),
  },
  'warm restarts': {
    needs: ['rate'],
    play(training, random) {
      const [period, lift] = [Math.floor(training.steps / random.between(2.1, 8)), random.between(0.1, 0.8)];
      const heat = (step: number): number => 0.5 + 0.5 * Math.cos((Math.PI * (step % period)) / period);
      training.rate.forEach((_, step) => (training.rate[step] = 1e-3 * (0.01 + heat(step))));
      scaleLosses(training, (step) => 1 + lift * heat(step));
    },
  },
  'batch-size ramp': {
    play({ steps, batch, work }, random) {
      const [stairs, end] = [random.pick([3, 3, 7, 30]), steps * random.between(0.15, 0.5)];
      const factorAt = (step: number): number => 1 + (3 * Math.floor(stairs * Math.min(1, step / end))) / stairs;
      for (const values of [batch, ...work]) scale(values, factorAt);
    },
  },
  'allocator settles': {
    needs: ['memory'],
    play({ memory, steps }, random) {
      const jumps = [0.01, 0.05, 0.2, 0.7].map((share) => steps * share * random.between(0.5, 1.4));
      scale(memory, (step) => 1.05 ** jumps.filter((jump) => step > jump).length);
    },
  },
  GAN: {
    play(training, random) {
      const swing = random.wander(training.steps, 0.3, 0.995);
      const [d, g] = random.pick([
        ['Loss/D', 'Loss/G'],
        ['errD', 'errG'],
        ['disc_loss', 'gen_loss'],
        ['lossD', 'lossG'],
        ['a', 'b'],
      ]);
      training.logsLoss = () => false;
      training.extra = {
        [d]: (step) => Math.exp(-swing[step] - (0.5 * step) / training.steps) * random.factor(0.15),
        [g]: (step) => Math.exp(swing[step] + step / training.steps) * random.factor(0.15),
      };
    },
  },
  'reinforcement learning': {
    play(training, random) {
      const skill = random.wander(training.steps, 0.5, 0.998);
      const earned = (step: number): number => (20 + (400 * step) / training.steps) * Math.exp(skill[step]);
      training.logsLoss = () => false;
      training.extra = {
        [random.pick(['charts/episodic_return', 'rollout/ep_rew_mean', 'Reward'])]: (step) =>
          earned(step) * random.factor(0.5),
        [random.pick(['losses/value_loss', 'train/loss'])]: (step) => earned(step) * random.pareto(1.5),
      };
    },
  },
  'pipeline stages': {
    ranks: [4, 16, 32],
    points: RANK_POINTS,
    play(training, random) {
      const stageOf = (rank: number): number => Math.floor((4 * rank) / training.ranks);
      const costs = [random.between(1, 1.15), 1, 1, random.between(1.2, 1.7)];
      training.work.forEach((own, rank) => scale(own, () => costs[stageOf(rank)]));
      training.logsLoss = (rank) => stageOf(rank) === 3;
    },
  },
  'chores on rank 0': {
    ranks: SOME_RANKS,
    points: RANK_POINTS,
    play: ({ work, stride }) => scale(work[0], (step) => ((step + 1) % (20 * stride) === 0 ? 5 : 1.15)),
  },
} satisfies Record<string, Scenario>;

export const JOB_FAULTS = {
  'loss spike': {
    play(training, random, onset) {
      // From nine times the noise.
      const height = Math.max(0.15, 9 * training.lossNoise) * random.pick([1, 1.5, 3]);
      const length = training.stride * random.pick([2, 3, 5]);
      scale(training.loss, (step) =>
        step < onset ? 1 : Math.exp(height * Math.min(1, Math.exp((onset + length - step) / length))),
      );
      return { kind: 'loss-spike', ...near(onset, training) };
    },
  },
  divergence: {
    play(training, random, onset) {
      const [rise, power] = [Math.log(random.pick([6, 20, 1000])), random.pick([0.2, 1, 2])];
      const left = training.steps - onset;
      scaleLosses(training, (step) => Math.exp(rise * (Math.max(0, step - onset) / left) ** power));
      return { kind: 'diverges', from: onset - 0.05 * training.steps, to: onset + left / 2 };
    },
  },
  slowdown: {
    ranks: [1, 1, 1, 4],
    play(training, random, onset) {
      const factor = random.pick([1.2, 1.3, 1.5, 2.5]);
      for (const own of training.work) scale(own, (step) => (step >= onset ? factor : 1));
      return { kind: 'slowdown', ...near(onset, training) };
    },
  },
  leak: {
    needs: ['memory'],
    play({ memory, steps }, random, onset) {
      const [start, growth] = [random.pick([0, onset / 2]), random.between(0.15, 1)];
      let leaked = 0;
      scale(memory, (step) => 1 + (leaked += step < start ? 0 : (2 * random.unit() * growth) / (steps - start)));
      return { kind: 'leak', from: start - steps / 10, to: start + steps / 10 };
    },
  },
  overfitting: {
    needs: ['heldOut'],
    play({ loss, heldOut, steps }, random, onset) {
      const [best, rise] = [Math.floor(0.7 * onset), random.between(0.15, 1)];
      heldOut.forEach(
        (_, step) => step > best && (heldOut[step] = heldOut[best] * (1 + (rise * (step - best)) / (steps - best))),
      );
      scale(loss, (step) => 1 - (0.3 * Math.max(0, step - best)) / steps);
      return { kind: 'overfits', from: best - steps / 7, to: best + steps / 7 };
    },
  },
  'slow host': {
    ranks: [16, 32],
    points: RANK_POINTS,
    play(training, random, onset) {
      const { ranksPerHost, work } = training;
      const [host, factor] = [random.below(work.length / ranksPerHost), random.between(1.3, 2)];
      const ranks = Array.from({ length: ranksPerHost }, (_, at) => host * ranksPerHost + at);
      for (const rank of ranks) scale(work[rank], (step) => (step >= onset ? factor : 1));
      return { kind: 'outlier', ranks, hosts: [`node${host}`], ...near(onset, training) };
    },
  },
  'slow from the start': {
    ranks: SOME_RANKS,
    points: RANK_POINTS,
    play(training, random) {
      const [rank, factor] = [random.pick([0, random.below(training.ranks)]), random.between(1.8, 3)];
      scale(training.work[rank], () => factor);
      return { kind: 'outlier', ranks: [rank], ...near(0, training) };
    },
  },
  'slow on some steps': {
    ranks: SOME_RANKS,
    points: [300, 500],
    play(training, random) {
      const [rank, share, factor] = [random.below(training.ranks), random.between(0.06, 0.25), random.between(3, 5)];
      scale(training.work[rank], () => (random.chance(share) ? factor : 1));
      return { kind: 'intermittent', ranks: [rank], ...near(0, training, 60) };
    },
  },
  'moving straggler': {
    ranks: SOME_RANKS,
    points: RANK_POINTS,
    play({ work, steps }, random) {
      const [turns, first] = [random.pick([4, 6, 12]), random.below(work.length)];
      const order = Array.from({ length: turns }, (_, turn) => (first + 3 * turn) % work.length);
      const factors = order.map(() => random.between(1.5, 2.5));
      const turnAt = (step: number): number => Math.floor((turns * step) / steps);
      work.forEach((own, rank) => scale(own, (step) => (order[turnAt(step)] === rank ? factors[turnAt(step)] : 1)));
      return { kind: 'moving-straggler', ranks: [...new Set(order)].sort((a, b) => a - b), from: 0, to: steps / turns };
    },
  },
  hang: {
    ranks: SOME_RANKS,
    points: RANK_POINTS,
    play(training, random, onset) {
      const rank = random.below(training.ranks);
      training.lastStepOf = (each) => onset - (each === rank ? training.stride : 0);
      return { kind: 'hang', ranks: [rank], ...near(onset, training, 1) };
    },
  },
} satisfies Record<string, Scenario>;

export function playScenario(scenario: Scenario, seed: number): { findings: Finding[]; isRight: boolean } {
  const random = new Random(seed);
  const { needs = [], ranks = [1], points = [120, 300, 300, 600, 2000] } = scenario;
  const training = plainTraining(random, random.pick(ranks), random.pick(points));
  const answer = scenario.play(training, random, Math.floor(training.steps * random.between(0.25, 0.8)));
  const job = logOf(training, styleWith(random, needs), random);
  const members = job.map((_, rank) => ({
    rank,
    label: `gpu_${rank}`,
    host: `node${Math.floor(rank / training.ranksPerHost)}`,
  }));
  const findings = findingsOf(job, { members, areRanks: job.length > 1 });
  if (!answer) return { findings, isRight: findings.every(({ kind }) => isNote(kind)) };
  const [{ kind, ranks: blamed, hosts, step } = {} as Finding, ...more] = findings;
  const isNamed = kind === answer.kind && `${blamed} ${hosts}` === `${answer.ranks ?? []} ${answer.hosts ?? []}`;
  return { findings, isRight: isNamed && step >= answer.from && step <= answer.to && more.length === 0 };
}

/** The seeds on which a trap had a finding, or a fault was not the one and only finding. */
export function wrongSeeds(scenario: Scenario, firstSeed: number, count: number): number[] {
  const seeds = Array.from({ length: count }, (_, index) => firstSeed + index);
  return seeds.filter((seed) => !playScenario(scenario, seed).isRight);
}
