import { execFile } from 'node:child_process';
import path from 'node:path';

export const CLI = path.resolve(import.meta.dirname, '../../lib/cli.js');

/** Runs the built command. */
export function rankboard(args: string[], { cwd = process.cwd(), env = {}, nodeArgs = [] as string[] } = {}) {
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 30 };
    execFile(process.execPath, [...nodeArgs, CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}
