import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { joinBytes } from '../src/format/bytes';
import { floatTensor, scalarValue, summaryRecord, tensorValue, versionRecord } from '../src/format/encode/events';
import { histogramValue, imageValue } from '../src/format/encode/kinds';
import { encodePng } from '../src/format/encode/png';

export interface Shape {
  runs: number;
  tags: number;
  steps: number;
  /** TensorFlow 2's encoding. */
  isTensor?: boolean;
  /** A 256 x 256 PNG and 8 histograms a step. */
  hasMedia?: boolean;
  /** Trials of a sweep, not ranks of a job. */
  isSweep?: boolean;
}

export const SHAPES = {
  long: { runs: 8, tags: 20, steps: 62_500 },
  'long-tenth': { runs: 8, tags: 20, steps: 6250 },
  tensor: { runs: 4, tags: 20, steps: 62_500, isTensor: true },
  'many-ranks': { runs: 512, tags: 20, steps: 1000 },
  'many-tags': { runs: 4, tags: 5000, steps: 250 },
  media: { runs: 4, tags: 4, steps: 1000, hasMedia: true },
  'one-file': { runs: 1, tags: 20, steps: 480_000 },
  'many-runs': { runs: 5000, tags: 5, steps: 100, isSweep: true },
  '4096-ranks': { runs: 4096, tags: 4, steps: 300 },
  huge: { runs: 8, tags: 20, steps: 625_000 },
} satisfies Record<string, Shape>;

export type WorkloadName = keyof typeof SHAPES;

export interface Workload extends Shape {
  name: WorkloadName;
  dir: string;
  runNames: string[];
  tagNames: string[];
  /** Of each run's scalar values. */
  sums: number[];
  bytes: number;
}

export const BENCH_DIR = process.env.RANKBOARD_BENCH_DIR ?? path.join(homedir(), '.cache', 'rankboard', 'bench');
/** One step of one rank's first tag. */
export const SPIKE = 25;
export const spikeOf = ({ runs, steps }: Shape) => ({ run: runs >> 1, step: Math.floor(0.61 * steps) });
const START_TIME = 1_700_000_000;
const RECORDS_PER_WRITE = 2000;

/** Generates a workload on first use, and keeps it outside the repository. */
export function workload(name: WorkloadName): Workload {
  const dir = path.join(BENCH_DIR, name);
  const notes = `${dir}.json`;
  const shape: Shape = SHAPES[name];
  const known = existsSync(notes) && JSON.parse(readFileSync(notes, 'utf8'));
  if (known && JSON.stringify(known.shape) === JSON.stringify(shape)) return { ...shape, ...known, name, dir };
  console.error(`Generating ${name} in ${dir}`);
  const written = writeJob(dir, shape);
  writeFileSync(notes, JSON.stringify({ shape, ...written }));
  return { ...shape, ...written, name, dir };
}

/** Whoever reads first would otherwise pay for the disk. */
export function warmCache({ dir, runNames }: Workload): void {
  const buffer = new Uint8Array(2 ** 20);
  for (const run of runNames) {
    const handle = openSync(path.join(dir, run, readdirSync(path.join(dir, run))[0]), 'r');
    while (readSync(handle, buffer) > 0);
    closeSync(handle);
  }
}

export function writeJob(dir: string, shape: Shape) {
  rmSync(dir, { recursive: true, force: true });
  const digits = String(shape.tags - 1).length;
  const tagNames = Array.from(
    { length: shape.tags },
    (_, tag) => `${['loss', 'norm', 'time', 'used'][tag % 4]}/part_${String(tag).padStart(digits, '0')}`,
  );
  const runNames = Array.from({ length: shape.runs }, (_, run) =>
    shape.isSweep ? `lr=${(1 + (run % 50)) / 1000},seed=${Math.floor(run / 50)}` : `gpu_${run}`,
  );
  const files = runNames.map((name, run) => writeRun(path.join(dir, name), run, tagNames, shape));
  return {
    tagNames,
    runNames,
    sums: files.map(({ sum }) => sum),
    bytes: files.reduce((total, { bytes }) => total + bytes, 0),
  };
}

function randomFrom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

function writeRun(dir: string, run: number, tags: string[], shape: Shape) {
  const { runs, steps, isTensor, hasMedia, isSweep } = shape;
  const spike = spikeOf(shape);
  mkdirSync(dir, { recursive: true });
  const file = path.join(
    dir,
    `events.out.tfevents.${START_TIME}.node${run >> 3}.${1000 + run}.0${isSweep ? '' : `rank_${run}`}`,
  );
  const handle = openSync(file, 'w');
  const random = randomFrom(run);
  const noise = () => random() + random() + random() - 1.5;
  const images = hasMedia
    ? [0, 1, 2].map(() =>
        encodePng(
          256,
          256,
          Uint8Array.from({ length: 256 * 256 * 3 }, () => 256 * random()),
          0,
        ),
      )
    : [];
  let records = [versionRecord(START_TIME)];
  let [sum, bytes] = [0, 0];
  const flush = () => {
    bytes += writeSync(handle, joinBytes(records));
    records = [];
  };
  for (let step = 0; step < steps; step++) {
    let time = START_TIME + step / 10;
    const add = (value) => records.push(summaryRecord((time += 2e-6 + 1e-5 * random()), step, [value]));
    tags.forEach((tag, index) => {
      const isSpike = index === 0 && run === spike.run && step === spike.step;
      const isSlow = index === 2 && runs > 16 && !isSweep && run === Math.floor(0.7 * runs) && step > 0.4 * steps;
      const level = index % 4 === 0 ? 0.2 + 2 / (1 + (12 * step) / steps) : 1 + (index % 7);
      const value = Math.fround(isSpike ? SPIKE : level * (isSlow ? 3 : 1) * (1 + 0.1 * noise()));
      sum += value;
      add(isTensor ? tensorValue(tag, 'scalars', floatTensor(value)) : scalarValue(tag, value));
    });
    if (hasMedia) {
      add(imageValue('prediction', { width: 256, height: 256 }, images[step % images.length]));
      for (let layer = 0; layer < 8; layer++)
        add(
          histogramValue(
            `weights/layer_${layer}`,
            Array.from({ length: 1000 }, () => (1 + step / steps) * noise()),
            220,
          ),
        );
    }
    if (records.length >= RECORDS_PER_WRITE || hasMedia) flush();
  }
  flush();
  closeSync(handle);
  // Back-dated, as the files of a finished job.
  utimesSync(file, START_TIME + steps / 10, START_TIME + steps / 10);
  return { sum, bytes };
}
