import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { attemptLog, span } from '../../src/format/testing/write-log';

const BESIDE_CORPUS =
  process.env.RANKBOARD_CORPUS && path.resolve(process.env.RANKBOARD_CORPUS, '../cases/experiments');
/** A real training of which the small one below is a likeness, where it is at hand. */
export const TRAINED = BESIDE_CORPUS && existsSync(BESIDE_CORPUS) ? BESIDE_CORPUS : undefined;

/** Each seed's last `val/loss`. */
const LAST_LOSSES = {
  baseline: [0.6819, 0.6876, 0.6933],
  wide: [0.637, 0.6393, 0.6416],
  high_lr: [0.64, 0.66, 1.41],
};

/**
 * Writes a small experiment as Lightning does when it logs no hparams record. `wide/seed_1` is resumed into a second
 * folder, and `wide_high_lr/seed_0` stops early.
 */
export function writeExperiments(folder: string): string {
  const root = path.join(folder, 'experiments');
  const write = (variant: string, seed: number, version: number, [from, to]: number[], last: number): void => {
    const dir = path.join(root, variant, `seed_${seed}`, `version_${version}`);
    const settings = {
      seed,
      hidden: /wide/.test(variant) ? 128 : 32,
      lr: /high/.test(variant) ? 0.01 : 0.003,
      output_dir: dir.slice(root.length),
    };
    const value = (_: string, step: number): number => last + (1000 - step) ** 2 / 1e6;
    mkdirSync(dir, { recursive: true });
    writeFileSync(
      path.join(dir, 'hparams.yaml'),
      Object.entries(settings)
        .map((entry) => entry.join(': '))
        .join('\n'),
    );
    const log = attemptLog({ at: 1000 * version, tags: { 'val/loss': span(from, to + 1, 20) }, value });
    writeFileSync(path.join(dir, 'events.out.tfevents.1.box'), log);
  };
  for (const [variant, losses] of Object.entries(LAST_LOSSES))
    losses.forEach((last, seed) => write(variant, seed, 0, [0, variant === 'wide' && seed === 1 ? 560 : 1000], last));
  write('wide', 1, 1, [500, 1000], LAST_LOSSES.wide[1]);
  write('wide_high_lr', 0, 0, [0, 420], 0.6);
  return root;
}
