// Writes the second demo: a simulated experiment of four variants with three seeds each.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { joinBytes } from '../src/format/bytes';
import { scalarValue, summaryRecord, versionRecord } from '../src/format/encode/events';
import { hparamsValues } from '../src/format/encode/kinds';

const OUT = 'public/demo-variants';
const START = 1_790_000_000;
const STEPS = 2000;

const VARIANTS = {
  baseline: { hidden: 128, lr: 0.001, dropout: 0.1, floor: 0.62, pace: 420, gap: 0.07 },
  wide: { hidden: 512, lr: 0.001, dropout: 0.1, floor: 0.5, pace: 380, gap: 0.09 },
  low_lr: { hidden: 128, lr: 0.0003, dropout: 0.1, floor: 0.66, pace: 900, gap: 0.04 },
  no_dropout: { hidden: 128, lr: 0.001, dropout: 0, floor: 0.42, pace: 400, gap: 0.33 },
};

let state = 1;
const noise = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5;

rmSync(OUT, { recursive: true, force: true });
const files = Object.entries(VARIANTS).flatMap(([variant, { floor, pace, gap, ...settings }]) =>
  [0, 1, 2].map((seed) => {
    const hparams = hparamsValues(Object.entries({ ...settings, seed }), [], START);
    const records = [versionRecord(START), summaryRecord(START, 0, hparams)];
    const luck = 0.04 * noise();
    for (let step = 0; step <= STEPS; step += 20) {
      const loss = floor + luck + (2.3 - floor) * Math.exp(-step / pace);
      const heldOut = loss + gap * (step / STEPS) + 0.02 * noise();
      const values = Object.entries({
        'train/loss': loss * (1 + 0.12 * noise()),
        'train/lr': settings.lr * (0.55 + 0.45 * Math.cos((Math.PI * step) / STEPS)),
        'train/samples_per_second': (4e5 / (settings.hidden + 300)) * (1 + 0.03 * noise()),
        ...(step % 100 === 0 && { 'val/loss': heldOut, 'val/accuracy': 1.08 - 0.42 * heldOut }),
      }).map(([tag, value]) => scalarValue(tag, value));
      records.push(summaryRecord(START + (step * (settings.hidden + 300)) / 1000, step, values));
    }
    const [dir, bytes] = [`${variant}/seed_${seed}`, joinBytes(records)];
    const path = `${dir}/events.out.tfevents.${START}.demo`;
    mkdirSync(`${OUT}/${dir}`, { recursive: true });
    writeFileSync(`${OUT}/${path}`, bytes);
    return { path, size: bytes.length };
  }),
);
writeFileSync(
  `${OUT}/rankboard.json`,
  `${JSON.stringify({ version: 1, name: 'simulated-variants', files }, null, 2)}\n`,
);
