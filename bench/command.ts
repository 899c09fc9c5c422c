import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { CLI, rankboard } from '../e2e/support/cli';
import { printedUrl } from '../e2e/support/printed-url';
import { BENCH_DIR } from './workloads';

export interface Served {
  url: string;
  pid: number;
  /** When the process was started, in milliseconds since the epoch. */
  startedAt: number;
}

/** An empty folder for the length of `use`. It lies beside the workloads, since /tmp may be small or in memory. */
export async function withFolder<T>(use: (dir: string) => Promise<T>): Promise<T> {
  mkdirSync(BENCH_DIR, { recursive: true });
  const dir = mkdtempSync(path.join(BENCH_DIR, 'scratch-'));
  return use(dir).finally(() => rmSync(dir, { recursive: true, force: true }));
}

/** Runs the built command to its end. Its cache is empty, unless one is given. */
export async function runCommand(
  args: string[],
  { cache = undefined as string | undefined, nodeArgs = [] as string[] } = {},
): Promise<{ stdout: string; stderr: string; ms: number }> {
  if (!cache) return withFolder((empty) => runCommand(args, { cache: empty, nodeArgs }));
  const start = performance.now();
  const { status, stdout, stderr } = await rankboard(args, { env: { RANKBOARD_CACHE: cache }, nodeArgs });
  // The planted spike is a finding, for which `check` exits with 1.
  if (status !== 0 && !(status === 1 && args[0] === 'check'))
    throw new Error(`rankboard ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return { stdout, stderr, ms: performance.now() - start };
}

/** The same, with the process's peak resident size. */
export async function runWithPeak(
  args: string[],
  cache?: string,
): Promise<{ stdout: string; ms: number; peakMb: number }> {
  const nodeArgs = ['--import', new URL('report-peak.js', import.meta.url).href];
  const { stdout, stderr, ms } = await runCommand(args, { cache, nodeArgs });
  return { stdout, ms, peakMb: Number(/^Peak: (\d+) bytes$/m.exec(stderr)[1]) / 1e6 };
}

/** Runs `rankboard serve` for the length of `use`. Its cache is empty, unless one is given. */
export async function withServer<T>(args: string[], use: (served: Served) => Promise<T>, cache?: string): Promise<T> {
  if (!cache) return withFolder((empty) => withServer(args, use, empty));
  const startedAt = performance.timeOrigin + performance.now();
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', ...args], {
    env: { ...process.env, RANKBOARD_CACHE: cache },
  });
  const closed = once(server, 'close');
  try {
    return await use({ url: await printedUrl(server), pid: server.pid, startedAt });
  } finally {
    server.kill();
    await closed;
  }
}
