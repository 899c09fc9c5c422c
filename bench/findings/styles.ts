import type { Random } from './random';

/** What a framework calls each thing that it logs. */
export interface Style {
  loss: string;
  heldOut?: string;
  gradient?: string;
  rate?: string;
  throughput?: string;
  stepTime?: string;
  memory?: string;
  batch?: string;
  epoch?: string;
  /** One rank's own work, and its wait for the others. */
  work: string;
  wait?: string;
}

const STYLES: Style[] = [
  {
    loss: 'train/loss',
    heldOut: 'eval/loss',
    gradient: 'train/grad_norm',
    rate: 'train/learning_rate',
    epoch: 'train/epoch',
    work: 'time/compute',
    wait: 'time/wait',
  },
  {
    loss: 'train_loss_step',
    heldOut: 'val_loss',
    rate: 'lr-SGD',
    epoch: 'epoch',
    memory: 'gpu_mem_mb',
    work: 'fwd_bwd_s',
  },
  {
    loss: 'lm loss',
    heldOut: 'lm loss validation',
    gradient: 'grad-norm',
    rate: 'learning-rate',
    stepTime: 'iteration-time',
    batch: 'batch-size',
    memory: 'mem-reserved-bytes',
    work: 'forward-backward-time',
    wait: 'all-grads-sync-time',
  },
  {
    loss: 'loss_metrics/global_avg_loss',
    gradient: 'grad_norm',
    rate: 'lr',
    throughput: 'throughput(tps)',
    stepTime: 'time_metrics/end_to_end(s)',
    memory: 'memory/max_active(GiB)',
    work: 'time_metrics/data_loading(s)',
  },
  {
    loss: 'Train/NLL',
    heldOut: 'Valid/NLL',
    gradient: 'Train/GradNorm',
    throughput: 'Perf/ImagesPerSec',
    memory: 'Sys/RSS',
    batch: 'Train/BatchSize',
    work: 'Perf/ComputeMs',
    wait: 'Perf/AllReduceMs',
  },
  {
    loss: 'verlust',
    heldOut: 'probe',
    gradient: 'steigung',
    rate: 'schrittweite',
    batch: 'stapel',
    work: 'dauer',
    wait: 'warten',
  },
  { loss: 'm0', gradient: 'm1', rate: 'm2', heldOut: 'm3', memory: 'm4', batch: 'm5', work: 'm6', wait: 'm7' },
];

/** One that logs all of `needed`. */
export function styleWith(random: Random, needed: (keyof Style)[]): Style {
  return random.pick(STYLES.filter((style) => needed.every((part) => part in style)));
}
