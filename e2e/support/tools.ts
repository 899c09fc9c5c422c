import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** The conda-forge environment that `.ci/run` fills with TensorBoard, pandas, MinIO, Open MPI, DuckDB and actionlint. */
export const TOOLS_DIR = process.env.RANKBOARD_TOOLS ?? path.join(homedir(), '.cache', 'rankboard', 'tools');

export function findProgram(...names: string[]): string | undefined {
  const folders = [path.join(TOOLS_DIR, 'bin'), ...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin'];
  return names.flatMap((name) => folders.map((folder) => path.resolve(folder, name))).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** True if a test must be skipped for want of `what`, after saying how to get it. CI skips nothing. */
export function lacks(what: string, found: unknown, howToGet: string): boolean {
  if (found) return false;
  if (process.env.CI === 'true') throw new Error(`${what} is missing, and CI skips nothing. ${howToGet}`);
  process.stderr.write(`Skipping tests that need ${what}. ${howToGet}\n`);
  return true;
}
