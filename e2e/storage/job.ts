import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { joinBytes } from '../../src/format/bytes';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { span, START_TIME } from '../../src/format/testing/write-log';

export const fileOf = (dir: string, rank: number) => path.join(dir, `gpu_${rank}`, 'events.out.tfevents.1.node');

/** Appends some steps to each rank. `loss` spikes on rank 1 at step 777. A point takes about 50 bytes. */
export function writeSteps(
  dir: string,
  { ranks = 4, tags = 3, from = 0, to = 1000, only = undefined as number | undefined } = {},
): void {
  const names = ['loss', ...span(1, tags).map((at) => `gauge/${String(at).padStart(2, '0')}`)];
  for (const rank of only === undefined ? span(0, ranks) : [only]) {
    const valueAt = (step: number, tag: number) => {
      const noise = Math.sin(12.9898 * step + 78.233 * rank + 37.719 * tag) * 43758.5453;
      return rank === 1 && step === 777 && tag === 0
        ? 900
        : (tag || 0.2 + 200 / (100 + step)) * (1 + 0.05 * (noise % 1));
    };
    const records = span(from, to).flatMap((step) =>
      names.map((name, tag) =>
        summaryRecord(START_TIME + step / 10 + tag / 1e4, step, [scalarValue(name, valueAt(step, tag))]),
      ),
    );
    mkdirSync(path.dirname(fileOf(dir, rank)), { recursive: true });
    appendFileSync(fileOf(dir, rank), joinBytes(records));
  }
}
