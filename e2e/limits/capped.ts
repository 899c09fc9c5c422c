import { availableParallelism } from 'node:os';
import { expect } from 'vitest';
import { rankboard } from '../support/cli';

/** Each parser thread has a heap and buffers of its own, whatever the logdir. */
const THREADS_MEGABYTES = 50 * Math.min(8, availableParallelism());

/** Runs inside the command: it ends a hang, and samples memory, since a child's `maxRSS` starts at its parent's. */
const WATCHDOG = `
  import { writeSync } from 'node:fs';
  setTimeout(() => process.exit(99), 100_000).unref();
  let peak = 0;
  const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  setInterval(sample, 10).unref();
  process.on('exit', () => writeSync(2, '\\npeak ' + sample()));`;

/** Runs the built command under a cap on memory and time, and checks that it prints no stack trace. */
export async function capped(megabytes: number, args: string[], { cwd = process.cwd() } = {}) {
  const nodeArgs = [
    `--max-old-space-size=${megabytes}`,
    `--import=data:text/javascript,${encodeURIComponent(WATCHDOG)}`,
  ];
  const { status, stdout, stderr: printed } = await rankboard(args, { cwd, nodeArgs });
  const [stderr, peakBytes] = printed.split('\npeak ');
  expect(stderr).not.toMatch(/\n\s+at |This is a bug/);
  expect(Number(peakBytes) / 2 ** 20).toBeLessThan(megabytes + THREADS_MEGABYTES);
  return { status, stdout, stderr };
}
