import { equalBytes } from '../format/bytes';
import { rankOfFile } from '../model/file-names';
import { isArchive, isEventFile, isWorthListing } from '../sources/event-files';
import type { Drop, DroppedFile } from '../sources/local/dropped';
import type { GivenFiles, LooseFile } from '../sources/local/read-drop';
import { drops } from './engines';
import { closeFailed, markOpen, openDrop, reload } from './opening';
import { notify } from './store';

// Opens what the user dropped or chose. Each folder and each archive becomes a logdir, and loose files share one. A
// browser gives no paths, so whether something is open already is judged by names, sizes and contents.

const COMPARED_BYTES = 4096;
const COMPARED_FILES = 8;

/** The files of each open drop of loose files, by path. */
const looseFilesOf = new WeakMap<Drop, Map<string, LooseFile>>();

export async function openGivenFiles({ folders, loose }: GivenFiles): Promise<void> {
  markOpen();
  closeFailed();
  for (const folder of folders) await openFolder(folder);
  const fresh: LooseFile[] = [];
  for (const each of loose) {
    const key = await findOpenFile(each.file);
    if (key === undefined) fresh.push(each);
    else sayAlreadyOpen(key, each.file.name);
  }
  // A gzipped event file is a loose file like any other.
  const opensAlone = ({ file }: LooseFile): boolean =>
    isArchive(file.name) && !(isEventFile(file.name) && /(?<!\.tar)\.gz$/i.test(file.name));
  for (const archive of fresh.filter(opensAlone)) openLoose([archive]);
  if (!fresh.every(opensAlone)) openLoose(fresh.filter((each) => !opensAlone(each)));
}

function sayAlreadyOpen(key: string, name: string): void {
  notify('info', `“${name}” is open already.`);
  reload(key);
}

async function openFolder(folder: Drop): Promise<void> {
  for (const [key, open] of drops) {
    if (open.areLoose || open.name !== folder.name || !(await holdSameFiles(open, folder).catch(() => false))) continue;
    // Files that were picked, not dropped, can be read further only through the new ones.
    if (!open.renew) drops.set(key, folder);
    return sayAlreadyOpen(key, folder.name);
  }
  openDrop(folder);
}

/**
 * Whether two drops are the same folder. A running job may have added files since the first. It may also have written
 * to one, after which the browser refuses to read the old `File`.
 */
async function holdSameFiles(open: Drop, again: Drop): Promise<boolean> {
  const known = (await open.list()).filter(({ path }) => isWorthListing(path));
  const files = new Map((await again.list()).map(({ path, file }) => [path, file]));
  if (!known.every(({ path }) => files.has(path)) || (known.length === 0 && files.size > 0)) return false;
  const hasChanged = (file: File): Promise<boolean> =>
    file
      .slice(0, 1)
      .arrayBuffer()
      .then(
        () => false,
        () => true,
      );
  const sample = known
    .slice(0, COMPARED_FILES)
    .map(async ({ path, file }) => (await hasChanged(file)) || isSameFile(file, files.get(path)));
  return (await Promise.all(sample)).every(Boolean);
}

/** A page is not told where a file lives, so it goes by its name, its size and its last bytes. */
async function isSameFile(a: File, b: File | undefined): Promise<boolean> {
  if (a.name !== b?.name || a.size !== b.size) return false;
  const endOf = async (file: File): Promise<Uint8Array> =>
    new Uint8Array(await file.slice(-COMPARED_BYTES).arrayBuffer());
  return equalBytes(await endOf(a), await endOf(b));
}

async function findOpenFile(file: File): Promise<string | undefined> {
  for (const [key, drop] of drops) {
    const known = looseFilesOf.get(drop)?.get(file.name);
    if (known && (await isSameFile(file, await currentOf(known)).catch(() => false))) return key;
  }
  return undefined;
}

async function currentOf({ file, current }: LooseFile): Promise<File> {
  return (await current?.().catch(() => undefined)) ?? file;
}

/** Rank files that are dropped one after another belong to one job. */
function openLoose(files: LooseFile[]): void {
  const areRanks = (names: string[]): boolean => names.every((name) => rankOfFile(name) !== undefined);
  const names = files.map(({ file }) => file.name);
  for (const [key, drop] of drops) {
    const known = looseFilesOf.get(drop);
    const knownRanks = new Set([...(known?.keys() ?? [])].map(rankOfFile));
    if (!known || !areRanks([...known.keys(), ...names]) || names.some((name) => knownRanks.has(rankOfFile(name))))
      continue;
    addByName(known, files);
    return reload(key);
  }
  const byPath = new Map<string, LooseFile>();
  addByName(byPath, files);
  const list = (): Promise<DroppedFile[]> =>
    Promise.all([...byPath].map(async ([path, each]) => ({ path, file: await currentOf(each) })));
  const renew = async (path: string): Promise<File | undefined> => byPath.get(path)?.current?.();
  const name = names.length === 1 && !areRanks(names) ? names[0] : 'files';
  const drop = { name, areLoose: true, list, renew: files.every(({ current }) => current) ? renew : undefined };
  looseFilesOf.set(drop, byPath);
  openDrop(drop);
}

/** Files with one name come from different folders, so each later one gets a folder, and so a run, of its own. */
function addByName(byPath: Map<string, LooseFile>, files: LooseFile[]): void {
  for (const each of files) {
    let path = each.file.name;
    for (let copy = 2; byPath.has(path); copy++) path = `copy ${copy}/${each.file.name}`;
    byPath.set(path, each);
  }
}
