import { statSync } from 'node:fs';
import { readFile, rmdir } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { findOnce } from '../engine/findings/search';
import { Profiles } from '../engine/profile/profiles';
import { formatBytes } from '../format/bytes';
import { printable, showProgress, UserError, warn } from '../runtime/node/terminal';
import { DiskFolder, shareName } from '../segments/disk-folder';
import { INDEX_FOLDER, isIndexFile, PROFILES_NAME, SUMMARIES_NAME, MANIFEST_NAME } from '../sources/event-files';
import { manifestOf, manifestText, parseManifest } from '../sources/hosts/manifest';
import { diskSource } from '../sources/local/disk';
import { localPath } from '../sources/node-source';
import type { FileEntry, Gaps, Source } from '../sources/source';
import { listOf } from './export-selection';
import { listFiles } from './filters';
import { commandEngine, loadWhole, maxMemoryOption, warnOfFileTroubles } from './load';
import { filesOfShare, parseShare, type Share, shareFromLauncher } from './shares';
import { reasonOf, replaceWhole } from './whole-file';

interface IndexOptions {
  shard?: Share;
  maxMemory?: number;
  /** The logdir's name as a page will know it, which findings depend on. */
  name?: string;
}

const EXAMPLES = `
Examples:
  rankboard index runs/heat
  srun -n 32 rankboard index runs/heat && rankboard index runs/heat`;

export function addIndexCommand(program: Command): void {
  program
    .command('index')
    .description(`write ${INDEX_FOLDER}/ into a logdir, so that it opens at once, from disk or from any static host`)
    .argument('<logdir>', 'a directory')
    .option(
      '--shard <I/N>',
      'do only share I of N, counted from 0 (default: from srun or mpirun); a last run without it merges',
      parseShare,
    )
    .addOption(maxMemoryOption())
    .addHelpText('after', EXAMPLES)
    .action(async (given: string, { shard = shareFromLauncher(process.env), maxMemory }: IndexOptions) => {
      const logdir = directoryOf(given);
      const name = await nameInManifest(logdir);
      const { files, traces, bytes } = await writeIndex(logdir, { shard, maxMemory, name });
      if (shard) {
        const next = `When all have ended, run “rankboard index ${given}” alone to merge them.`;
        return warn(`Share ${shard.index}/${shard.count} has ${plural(files, 'event file')}. ${next}`);
      }
      const listing = await listFiles(logdir, {}, { leavesPacked: 'all' });
      await replaceWhole(path.join(logdir, MANIFEST_NAME), manifestText(manifestOf(listing, { name })), READ_ONLY_CURE);
      warn(
        `Indexed ${plural(files, 'event file')}${traces > 0 ? ` and ${plural(traces, 'trace')}` : ''} in ${formatBytes(bytes)}.`,
      );
      console.log(printable(path.join(logdir, INDEX_FOLDER)));
    });
}

const READ_ONLY_CURE =
  'The logs can be served as they are. For a static host, “rankboard publish --out DIR” writes an indexed copy.';

function directoryOf(given: string): string {
  const logdir = localPath(given);
  const stats = logdir === undefined ? undefined : statSync(logdir, { throwIfNoEntry: false });
  if (logdir !== undefined && !stats) throw new UserError(`${logdir} does not exist. Check the path.`);
  if (logdir === undefined || !stats?.isDirectory())
    throw new UserError(
      'An index is written into its logdir, which must be a directory on disk. “rankboard publish --out DIR” makes an indexed copy of any other.',
    );
  return logdir;
}

/** A published logdir lies in a folder of another name than its own. */
async function nameInManifest(logdir: string): Promise<string | undefined> {
  return readFile(path.join(logdir, MANIFEST_NAME), 'utf8')
    .then((text) => parseManifest(text)?.name)
    .catch(() => undefined);
}

/** Writes the index, or one share of it, but not the manifest. Gives the count of event files in it, and its own files. */
export async function writeIndex(
  logdir: string,
  { shard, maxMemory, name }: IndexOptions,
  copy?: { paths: ReadonlySet<string>; gaps: Gaps },
): Promise<{ files: number; traces: number; bytes: number; index: FileEntry[] }> {
  const folder = new DiskFolder(path.join(logdir, INDEX_FOLDER));
  const unwritable = (error: unknown): UserError =>
    new UserError(`Could not write ${folder.directory}: ${reasonOf(error)}. ${READ_ONLY_CURE}`);
  await folder.checkWritable().catch((error: unknown) => Promise.reject(unwritable(error)));
  const hasShares = (await folder.list()).some((file) => file.path.endsWith(`.${SUMMARIES_NAME}`));
  const share = shard && shareName(shard.index, shard.count);
  const whole = diskSource(logdir);
  const source = shard
    ? await narrowed(whole, (files) => filesOfShare(files, shard))
    : copy
      ? await narrowed(whole, (files) => files.filter((file) => copy.paths.has(file.path)), copy.gaps)
      : whole;
  if (!source) return { files: 0, traces: 0, bytes: 0, index: [] };
  const engine = commandEngine(maxMemory, true);
  try {
    const { keeper } = await loadWhole(engine, source, {
      name,
      storage: { home: 'index', folderFor: () => folder, share },
    });
    warnOfFileTroubles(engine);
    const hideProgress = showProgress(() => 'Writing the index');
    // Before the rest is saved, which clears the shares away.
    const traces = await new Profiles(engine, { hasTimeline: false })
      .index(engine.dataset, (_, at) => !shard || at % shard.count === shard.index)
      .catch((error: unknown) => (hideProgress(), Promise.reject(unwritable(error))));
    if (traces === 0 && !shard) await folder.remove([PROFILES_NAME]);
    // A job that counts as live now will not when the index is opened, and both answers are kept.
    for (const now of shard ? [] : [Date.now() / 1000, Infinity]) await findOnce(engine.dataset, undefined, now);
    await keeper?.saveIndex(hasShares).finally(hideProgress);
    if (keeper?.failure) throw unwritable(keeper.failure);
    const leftOut = engine.files.filter((file) => file.contents.records > 0 && !file.isReusable);
    if (leftOut.length > 0)
      warn(`Left out of the index, and read whole as before: ${listOf(leftOut.map((file) => file.path))}.`);
    const own = (await folder.list()).filter((file) => isIndexFile(`${INDEX_FOLDER}/${file.path}`));
    return {
      traces,
      files: engine.files.filter((file) => file.isReusable).length,
      bytes: own.reduce((sum, { size }) => sum + size, 0),
      index: own.map((file) => ({ ...file, path: `${INDEX_FOLDER}/${file.path}` })),
    };
  } catch (error) {
    await rmdir(folder.directory).catch(() => {});
    throw engine.writeFailure ? unwritable(engine.writeFailure) : error;
  } finally {
    engine.close();
  }
}

/** Some of a source's files, as it lists them now. Undefined if it has files, and none is chosen. */
async function narrowed(
  source: Source,
  choose: (files: FileEntry[]) => FileEntry[],
  { leftOut, cutShort }: Gaps = {},
): Promise<Source | undefined> {
  const listing = await source.list(new AbortController().signal);
  const files = choose(listing.files);
  if (files.length === 0 && listing.files.length > 0) return undefined;
  return { name: source.name, pollSeconds: undefined, list: async () => ({ ...listing, files, leftOut, cutShort }) };
}
