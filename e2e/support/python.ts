import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { lacks, TOOLS_DIR } from './tools';

/** The tools' own Python: the system's would lack TensorBoard and pandas. */
export const PYTHON = path.join(TOOLS_DIR, 'bin/python');

export function lacksPython(): boolean {
  return lacks('Python with TensorBoard and pandas', existsSync(PYTHON), 'Run .ci/run, or set RANKBOARD_TOOLS.');
}

export async function python(args: string[], cwd?: string, env = {}): Promise<string> {
  return (await promisify(execFile)(PYTHON, args, { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 30 })).stdout;
}
