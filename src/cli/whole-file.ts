import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { link, lstat, mkdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { UserError } from './user-error';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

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

/** The file gets its name only once it is whole. A pipe or a device is written to as it is. */
export async function writeWhole(
  file: string,
  bytes: AsyncIterable<Uint8Array> | Uint8Array,
  force: boolean,
): Promise<void> {
  try {
    const stats = await stat(file).catch(() => undefined);
    if (stats && !stats.isFile()) return await writeFile(file, bytes);
    const target = stats ? await realpath(file) : file;
    await mkdir(path.dirname(target), { recursive: true });
    await withScratchFile(path.dirname(target), async (scratch) => {
      await writeFile(scratch, bytes, { flag: 'wx', mode: stats?.mode });
      await (force ? rename(scratch, target) : renameIfFree(scratch, target));
    });
  } catch (error) {
    const { errno, syscall } = error as NodeJS.ErrnoException;
    if (errno === undefined || !syscall) throw error;
    const reason = getSystemErrorMap().get(errno)?.[1] ?? (error as Error).message;
    throw new UserError(`Could not write ${file}: ${reason}. Choose another --out.`);
  }
}

async function withScratchFile(directory: string, use: (scratch: string) => Promise<void>): Promise<void> {
  const scratch = path.join(directory, `.rankboard-${randomBytes(6).toString('hex')}.partial`);
  const remove = (): void => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    rmSync(scratch, { force: true });
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  await use(scratch).finally(remove);
}

/** Unlike a rename, a link refuses a name that was taken meanwhile. Some file systems have no links. */
async function renameIfFree(scratch: string, target: string): Promise<void> {
  await link(scratch, target).catch(async () => {
    await checkFree(target, false);
    await rename(scratch, target);
  });
}
