import { spawn } from 'node:child_process';
import { CLI } from './cli';
import { printedUrl } from './printed-url';

export interface Served {
  url: string;
  /** Resolves once the process has ended, and its port is free. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts the built `rankboard serve`, on a free port unless `args` name one. */
export async function serve(...args: string[]): Promise<Served> {
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', ...args]);
  const ended = new Promise<void>((resolve) => server.once('close', () => resolve()));
  return { url: await printedUrl(server), stop: (signal) => (server.kill(signal), ended) };
}
