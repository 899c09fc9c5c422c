import { rmdir } from 'node:fs/promises';
import path from 'node:path';
import { findOnce } from '../engine/findings/search';
import { Profiles } from '../engine/profile/profiles';
import { showProgress, UserError, warn } from '../runtime/node/terminal';
import { DiskFolder, shareName } from '../segments/disk-folder';
import { INDEX_FOLDER, isIndexFile, PROFILES_NAME, SUMMARIES_NAME } from '../sources/event-files';
import { diskSource } from '../sources/local/disk';
import type { FileEntry, Gaps, Source } from '../sources/source';
import { listOf } from './export-selection';
import { commandEngine, loadWhole, warnOfFileTroubles } from './load';
import { filesOfShare, type Share } from './shares';
import { reasonOf } from './whole-file';

export interface IndexOptions {
  shard?: Share;
  maxMemory?: number;
  /** The logdir's name as a page will know it, which findings depend on. */
  name?: string;
}

export const READ_ONLY_CURE =
  'The logs can be served as they are. For a static host, “rankboard publish --out DIR” writes an indexed copy.';

/**
 * Writes the index, or one share of it, but not the manifest. Gives the counts of event files and traces in it, its
 * size, and its own files. `publish` gives `copy`: the files that it copied, and what they lack.
 */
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
    // Findings depend on whether a job is still running, which it may not be when the index is opened. So both are
    // saved.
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
