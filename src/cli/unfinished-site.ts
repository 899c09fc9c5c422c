import { existsSync, readdirSync } from 'node:fs';
import { readdir, readFile, rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../format/bytes';
import { isInside } from '../sources/address';
import { isScratchName, replaceWhole } from './whole-file';

// `publish` keeps a marker file in its folder until every log is there. If it fails or is killed before that, the same
// command may run again without --force, and knows from the marker which copies are its own.

const MARK_NAME = '.rankboard-unfinished';

export function isUnfinished(out: string): boolean {
  return existsSync(path.join(out, MARK_NAME));
}

/** The event files that an unfinished `publish` may have copied. */
export async function unfinishedPaths(out: string): Promise<string[]> {
  const paths = parseJson(await readFile(path.join(out, MARK_NAME), 'utf8').catch(() => ''));
  return v.is(v.array(v.string()), paths) ? paths.filter(isInside) : [];
}

/**
 * Runs `write` with the marker in place. The marker stays if `write` returns any paths, which are those that it could
 * not read. If it throws, a folder that was empty or absent is left so. `names` are all that it writes in `out`, and
 * `paths` the copies in `logs`.
 */
export async function writeSite(
  out: string,
  { names, logs, paths }: { names: string[]; logs: string; paths: string[] },
  write: () => Promise<string[]>,
): Promise<void> {
  const wasEmpty = !existsSync(out) || readdirSync(out).length === 0;
  const madeFolders: string[] = [];
  for (let folder = path.resolve(out); !existsSync(folder); folder = path.dirname(folder)) madeFolders.push(folder);
  if (isUnfinished(out)) await removeScratchFiles([out, ...paths.map((name) => path.dirname(path.join(logs, name)))]);
  const mark = (some: string[]): Promise<number> => replaceWhole(path.join(out, MARK_NAME), JSON.stringify(some));
  try {
    await mark(paths);
    const unread = await write();
    await (unread.length > 0 ? mark(unread) : rm(path.join(out, MARK_NAME)));
  } catch (error) {
    const clearUp = async (): Promise<void> => {
      for (const name of [...names, MARK_NAME]) await rm(path.join(out, name), { recursive: true, force: true });
      for (const folder of madeFolders) await rmdir(folder);
    };
    if (wasEmpty) await clearUp().catch(() => {});
    throw error;
  }
}

/** What a killed process was writing. */
async function removeScratchFiles(folders: string[]): Promise<void> {
  for (const folder of new Set(folders)) {
    const names = await readdir(folder).catch(() => []);
    for (const name of names.filter(isScratchName)) await rm(path.join(folder, name), { force: true });
  }
}
