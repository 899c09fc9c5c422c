import { spawn } from 'node:child_process';
import { CLI } from './cli';
import { printedUrl } from './printed-url';

/** Starts the built `rankboard serve` on a free port. */
export async function serve(...args: string[]): Promise<{ url: string; stop(): void }> {
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', ...args]);
  return { url: await printedUrl(server), stop: () => void server.kill() };
}
