import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { cp, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { plural } from '../analysis/format-number';
import { copyOf, formatBytes } from '../format/bytes';
import { gapsOfCopy } from '../model/gaps';
import { compareText } from '../model/natural-order';
import { showProgress, UserError, warn } from '../runtime/node/terminal';
import { DiskFolder } from '../segments/disk-folder';
import { isInside } from '../sources/address';
import { passedOn } from '../sources/artifacts/artifact';
import { INDEX_FOLDER, SUMMARIES_NAME, MANIFEST_NAME, mayBeArtifact } from '../sources/event-files';
import { manifestOf, manifestText, parseManifest } from '../sources/hosts/manifest';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { whyWithheld, worthReporting } from '../sources/log-content';
import { type Artifact, type FileEntry, type Listing, SourceError } from '../sources/source';
import type { ListedLogdir } from './filters';
import { failIfUnread, isUnread, warnOfLeftOut } from './left-out';
import { unfinishedPaths, writeSite } from './unfinished-site';
import { replaceWhole } from './whole-file';
import { writeIndex } from './write-index';

// Writes a site for a static host: the page, and in `logs/` a copy of the logdir with its index and its manifest. Run
// again on the same folder, it also removes its own copies of files that are no longer wanted, and nothing else.

const LOGS_FOLDER = 'logs';
const OPENING_TAG = `<meta name="rankboard-logdir" content="${LOGS_FOLDER}/${MANIFEST_NAME}">`;
const UNREAD = { cause: 'It could not be read when the logs were published.', cure: 'Publish them again.' };
const PARALLEL_COPIES = 6;
const { signal: NEVER } = new AbortController();

const isArtifact = (file: FileEntry): file is Artifact => 'role' in file;

export async function publishFolder(logdir: ListedLogdir, page: string, out: string): Promise<void> {
  const logs = path.resolve(out, LOGS_FOLDER);
  const earlier = [...(await publishedPaths(out)), ...(await unfinishedPaths(out))];
  const copiesOfLastTime = new Set(earlier.map((name) => path.join(logs, name)));
  // Where `out` lies inside the logdir, the listing also has the copies of last time, which must not be copied again.
  const isOriginal = ({ location }: FileEntry): boolean =>
    location.kind !== 'disk' || !copiesOfLastTime.has(location.path);
  const files = [...logdir.files, ...passedOn(logdir.artifacts)].filter(isOriginal);
  if (files.length === 0 || files.some(({ location }) => location.kind === 'disk' && isWithin(logs, location.path))) {
    throw new UserError(`The logdir has files in ${logs}, where its copy would go. Give another --out.`);
  }
  for (const name of [...files.map((file) => file.path), ...earlier, `${INDEX_FOLDER}/${SUMMARIES_NAME}`])
    refuseLinkedFolder(logs, name);

  const names = [...readdirSync(page), LOGS_FOLDER, '.nojekyll'];
  const paths = [...new Set([...earlier, ...files.map((file) => file.path)])];
  const leftOut: Listing['failures'] = [];
  await writeSite(out, { names, logs, paths }, async () => {
    const copied = await copyAll(files, logs, leftOut);
    const undrawn = logdir.artifacts?.filter(({ role }) => role === 'undrawn') ?? [];
    const artifacts = [...copied.filter(isArtifact), ...undrawn];
    await finishFolder(
      { ...logdir, files: copied.filter((file) => !isArtifact(file)), artifacts },
      page,
      out,
      earlier,
      leftOut,
    );
    return leftOut.filter(isUnread).map((file) => file.path);
  });
  failIfUnread(leftOut);
}

/** Gives the copies, and adds each other file to `leftOut`. No copy is still being written once it has thrown. */
async function copyAll(files: FileEntry[], logs: string, leftOut: Listing['failures']): Promise<FileEntry[]> {
  const copied: FileEntry[] = [];
  const errors: unknown[] = [];
  const hideProgress = showProgress(() => `Copied ${copied.length} of ${files.length} files`);
  await pLimit(PARALLEL_COPIES).map(files, async (file) => {
    try {
      if (errors.length === 0) copied.push(await copy(file, logs));
    } catch (error) {
      if (!(error instanceof SourceError)) return void errors.push(error);
      leftOut.push({ path: file.path, failure: error.failure });
      warnOfLeftOut({ path: file.path, failure: error.failure });
    }
  });
  hideProgress();
  if (errors.length > 0) throw errors[0];
  if (copied.length === 0) throw new UserError('No event file could be read.');
  return copied.sort((a, b) => compareText(a.path, b.path));
}

/** Writes all but the event files and the artifacts, which `logdir` lists as they were copied. */
async function finishFolder(
  logdir: ListedLogdir,
  page: string,
  out: string,
  earlier: string[],
  leftOut: Listing['failures'],
): Promise<void> {
  const [logs, copied] = [path.resolve(out, LOGS_FOLDER), logdir.files];
  const artifacts = passedOn(logdir.artifacts);
  // A run that is now left out must not stay on the host.
  const kept = new Set([...copied, ...artifacts, ...leftOut.filter(isUnread)].map((file) => file.path));
  for (const stale of earlier) if (!kept.has(stale)) await rm(path.join(logs, stale), { force: true });
  const oldIndex = new DiskFolder(path.join(logs, INDEX_FOLDER));
  await oldIndex.remove((await oldIndex.list()).map((file) => file.path));
  const paths = copied.map((file) => file.path);
  const gaps = gapsOfCopy(logdir, {
    kept: paths,
    unread: leftOut
      .filter(isUnread)
      .map((file) => file.path)
      .filter((name) => !mayBeArtifact(name)),
  });
  // If no index can be written, as for logs past a limit, they are published without one.
  const { index } = await writeIndex(logs, { name: logdir.name }, { paths: new Set(paths), gaps }).catch(
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      warn(`No index was written. ${error.message}`);
      return { index: undefined };
    },
  );
  const missed = [...leftOut.filter(isUnread), ...worthReporting(leftOut.filter((each) => !isUnread(each)))];
  const manifest = {
    ...manifestOf({ ...logdir, ...gaps, index }, { name: logdir.name }),
    // A failure to read names a place on this machine, which is not for the host.
    ...(missed.length > 0 && {
      failures: missed
        .map((each) => ({ path: each.path, ...(isUnread(each) ? UNREAD : each.failure) }))
        .map(({ path, cause, cure }) => ({ path, cause, cure }))
        .sort((a, b) => compareText(a.path, b.path)),
    }),
  };
  await replaceWhole(path.join(logs, MANIFEST_NAME), manifestText(manifest));
  // The gzipped copies are for `serve`.
  await cp(page, out, { recursive: true, filter: (from) => !/^demo|\.gz$/.test(path.relative(page, from)) });
  const html = await readFile(path.join(page, 'index.html'), 'utf8');
  await replaceWhole(path.join(out, 'index.html'), html.replace('</head>', `  ${OPENING_TAG}\n  </head>`));
  // Jekyll would leave out names that start with an underscore or a dot.
  await replaceWhole(path.join(out, '.nojekyll'), '');

  const bytes = [...copied, ...artifacts].reduce((sum, { size = 0 }) => sum + size, 0);
  const beside = artifacts.length > 0 ? `, with ${plural(artifacts.length, 'file')} of traces and embeddings` : '';
  warn(
    `Wrote the page and ${plural(copied.length, 'event file')}${beside} (${formatBytes(bytes)}). Upload the folder to any static host.`,
  );
}

/** Throws a `SourceError` if the file cannot be read, or is not what its name says. */
async function copy(file: FileEntry, logs: string): Promise<FileEntry> {
  const refusal = await whyWithheld(openNodeBytes, file, NEVER);
  if (refusal) throw new SourceError(refusal);
  // On Windows a backslash in a hosted name could climb out of the folder.
  const target = path.join(logs, path.sep === '/' ? file.path : file.path.replaceAll('\\', '_'));
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of (await openNodeBytes(file.location, { start: 0 }, NEVER)).chunks) yield copyOf(chunk);
  }
  return { ...file, size: await replaceWhole(target, chunks()) };
}

/** The files that an earlier `publish` put in the folder, which are the only ones that may be removed. */
async function publishedPaths(out: string): Promise<string[]> {
  const read = (...names: string[]): Promise<string> => readFile(path.join(out, ...names), 'utf8').catch(() => '');
  if (!(await read('index.html')).includes(OPENING_TAG)) return [];
  const { files = [], artifacts = [] } = parseManifest(await read(LOGS_FOLDER, MANIFEST_NAME)) ?? {};
  return [...files, ...artifacts.filter(({ role }) => role !== 'undrawn')].map((file) => file.path).filter(isInside);
}

function isWithin(folder: string, file: string): boolean {
  return existsSync(folder) && existsSync(file) && realpathSync(file).startsWith(realpathSync(folder) + path.sep);
}

/** Through a link, a copy could replace the log itself, and clearing a stale copy could delete it. */
function refuseLinkedFolder(logs: string, name: string): void {
  for (let folder = path.dirname(path.join(logs, name)); folder.length > logs.length; folder = path.dirname(folder)) {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new UserError(`${folder} is a link, and nothing is written through one. Remove it, or give another --out.`);
  }
}
