import { accessSync, appendFileSync, constants } from 'node:fs';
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
  noteSkip(`${what}. ${howToGet}`);
  return true;
}

/** The same for real logs, which the repository does not hold, so that CI may lack them too. */
export function lacksRealLogs(found: unknown): boolean {
  if (!found) noteSkip('real logs with known answers. Name their folder in RANKBOARD_CORPUS.');
  return !found;
}

/** `npm test` lists these at its end. */
export function noteSkip(lack: string): void {
  const { RANKBOARD_SKIPS: list } = process.env;
  if (list) appendFileSync(list, `${lack}\n`);
  else process.stderr.write(`Skipping tests that need ${lack}\n`);
}
