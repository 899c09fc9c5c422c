import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { link, lstat, mkdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { UserError } from '../runtime/node/terminal';

// Writes a file under a scratch name, and renames it once it is whole, so that a failure or Ctrl+C leaves no half of
// one. write-file-atomic does the same, but takes no stream, and cannot refuse a name that is taken.

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** The scratch files being written. A signal removes them all before it ends the process. */
const scratchFiles = new Set<string>();

export function existsError(file: string): UserError {
  return new UserError(`${file} already exists. Add --force to replace it, or choose another --out.`);
}

/** Throws if `writeWhole` would refuse, so that a command can find out before it does any work. */
export async function checkFree(file: string, force: boolean): Promise<void> {
  const stats = await stat(file)
    .catch(() => lstat(file))
    .catch(() => undefined);
  if (stats?.isDirectory() || /[/\\]$/.test(file)) {
    throw new UserError(`${file} is a directory. Give --out a file name, such as ${path.join(file, 'data.csv')}.`);
  }
  if (!force && (stats?.isFile() || stats?.isSymbolicLink())) throw existsError(file);
}

type Content = AsyncIterable<Uint8Array> | Uint8Array[] | Uint8Array | string;

/** The file gets its name only once it is whole. A link, a pipe or a device is written through. */
export function writeWhole(file: string, content: Content, force: boolean): Promise<void> {
  return explained(file, async () => {
    const stats = await stat(file).catch(() => undefined);
    if (stats && !stats.isFile()) return writeFile(file, content);
    await putInPlace(stats ? await realpath(file) : file, content, force ? rename : renameIfFree, stats?.mode);
  });
}

/** Takes the place of whatever has the name, a link too, but only once it is whole. Gives the length. */
export function replaceWhole(file: string, content: Content, cure?: string): Promise<number> {
  const write = async (): Promise<number> => {
    await putInPlace(file, content, rename);
    return (await stat(file)).size;
  };
  return explained(file, write, cure);
}

async function explained<T>(file: string, write: () => Promise<T>, cure = 'Choose another --out.'): Promise<T> {
  try {
    return await write();
  } catch (error) {
    const { errno, syscall } = error as NodeJS.ErrnoException;
    if (errno === undefined || !syscall) throw error;
    throw new UserError(`Could not write ${file}: ${reasonOf(error)}. ${cure}`);
  }
}

/** A system's error without its code and its path. */
export function reasonOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

async function putInPlace(target: string, content: Content, move: typeof renameIfFree, mode?: number): Promise<void> {
  await mkdir(path.dirname(target), { recursive: true });
  const scratch = path.join(path.dirname(target), `.rankboard-${randomBytes(6).toString('hex')}.partial`);
  if (scratchFiles.size === 0) for (const signal of SIGNALS) process.on(signal, interrupt);
  scratchFiles.add(scratch);
  try {
    await writeFile(scratch, content, { flag: 'wx', mode });
    await move(scratch, target);
  } finally {
    removeScratchFile(scratch);
  }
}

export function isScratchName(name: string): boolean {
  return /^\.rankboard-[\da-f]{12}\.partial$/.test(name);
}

function removeScratchFile(scratch: string): void {
  scratchFiles.delete(scratch);
  if (scratchFiles.size === 0) for (const signal of SIGNALS) process.off(signal, interrupt);
  rmSync(scratch, { force: true });
}

function interrupt(signal: NodeJS.Signals): void {
  for (const scratch of scratchFiles) removeScratchFile(scratch);
  process.kill(process.pid, signal);
}

/** Unlike a rename, a link refuses a name that was taken meanwhile. Some file systems have no links. */
async function renameIfFree(scratch: string, target: string): Promise<void> {
  await link(scratch, target).catch(async () => {
    await checkFree(target, false);
    await rename(scratch, target);
  });
}
