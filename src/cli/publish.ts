import { existsSync, lstatSync, openAsBlob, readdirSync, realpathSync, statSync } from 'node:fs';
import { cp, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import pLimit from 'p-limit';
import { plural } from '../analysis/format-number';
import { copyOf, formatBytes } from '../format/bytes';
import { gapsOfCopy } from '../model/gaps';
import type { LoadFilter } from '../model/load-filter';
import { compareText } from '../model/natural-order';
import { printable, showProgress, UserError, warn } from '../runtime/node/terminal';
import { DiskFolder } from '../segments/disk-folder';
import { isInside } from '../sources/address';
import { type Artifact, passedOn } from '../sources/artifacts/artifact';
import { INDEX_FOLDER, SUMMARIES_NAME, MANIFEST_NAME, mayBeArtifact } from '../sources/event-files';
import { manifestOf, manifestText, parseManifest } from '../sources/hosts/manifest';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { packSnapshot } from '../sources/local/pack-snapshot';
import { leftOutOf } from '../sources/local/snapshot';
import { whyWithheld, worthReporting } from '../sources/log-content';
import { type FileEntry, type Gaps, type Listing, SourceError } from '../sources/source';
import { addRunFilterOptions, listFiles } from './filters';
import { writeIndex } from './index-command';
import { pageDirectory } from './page-files';
import { isUnfinished, unfinishedPaths, writeSite } from './unfinished-site';
import { replaceWhole } from './whole-file';

interface PublishOptions extends LoadFilter {
  out: string;
  force?: boolean;
  view?: string;
  quiet?: boolean;
}

type Logdir = Listing & { name: string };

const LOGS_FOLDER = 'logs';
const OPENING_TAG = `<meta name="rankboard-logdir" content="${LOGS_FOLDER}/${MANIFEST_NAME}">`;
const UNREAD = { cause: 'It could not be read when the logs were published.', cure: 'Publish them again.' };
const PARALLEL_COPIES = 6;
const { signal: NEVER } = new AbortController();

export function addPublishCommand(program: Command): void {
  addRunFilterOptions(program.command('publish'))
    .description('write the page and a logdir as a folder for any static host, or as one HTML file')
    .argument('<logdir>', 'a directory, file, archive or URL')
    .requiredOption('--out <path>', 'a folder, or a file that ends in .html')
    .option('--force', 'write over what is there')
    .option('--view <link>', 'for an HTML file: open at the view that this copied link shows')
    .option('--quiet', 'for an HTML file: say only what is wrong')
    .addHelpText(
      'after',
      '\nExamples:\n  rankboard publish runs/heat --out site\n  rankboard publish runs/heat --out report.html',
    )
    .action(publish);
}

async function publish(given: string, options: PublishOptions): Promise<void> {
  const { out, force, view } = options;
  const isOneFile = /\.html?$/i.test(out);
  if (out === '') throw new UserError('--out is empty. Give a folder, or a file that ends in .html.');
  if (view !== undefined && !isOneFile) throw new UserError('--view needs an --out that ends in .html.');
  if (view?.includes('#') === false)
    throw new UserError('--view takes a link with its # part. Use "Copy link" in the page.');
  const there = statSync(out, { throwIfNoEntry: false });
  if (there && there.isDirectory() === isOneFile) {
    throw new UserError(`${out} is ${isOneFile ? 'a folder' : 'a file'}. Give a folder, or a file that ends in .html.`);
  }
  // What an earlier `publish` could not finish does not stand in the way of the next.
  const isTaken = there && !force && (isOneFile || (readdirSync(out).length > 0 && !isUnfinished(out)));
  const unread = isTaken && isOneFile ? await unreadPathsOf(out) : [];
  const taken = new UserError(`${out} already exists. Add --force to write over it.`);
  if (isTaken && unread.length === 0) throw taken;
  const page = pageDirectory();
  const logdir = await listFiles(given, options, { leavesPacked: 'gzip' });
  if (isTaken && !logdir.files.some((file) => unread.includes(file.path))) throw taken;
  if (isOneFile) await publishFile(logdir, page, out, view?.slice(view.indexOf('#')) ?? '', options.quiet);
  else await publishFolder(logdir, page, out);
  console.log(printable(out));
}

/** Some of the event files that a snapshot lacks because they could not be read. */
async function unreadPathsOf(snapshot: string): Promise<string[]> {
  const leftOut = await openAsBlob(snapshot)
    .then(leftOutOf)
    .catch(() => undefined);
  return (
    leftOut?.files.filter(({ reason }) => reason !== 'not-a-log' && reason !== 'too-large').map((file) => file.path) ??
    []
  );
}

async function publishFile(logdir: Logdir, page: string, out: string, view: string, isQuiet = false): Promise<void> {
  const template = await readFile(path.join(page, 'snapshot.html'), 'utf8');
  const gaps = (kept: string[], unread: string[]): Gaps => gapsOfCopy(logdir, { kept, unread });
  const logdirs = [
    { name: logdir.name, files: logdir.files, artifacts: logdir.artifacts, settings: logdir.settings, gaps },
  ];
  const { chunks, files, leftOut } = await packSnapshot(template, logdirs, view, openNodeBytes, NEVER);
  leftOut.forEach(warnOf);
  const bytes = await replaceWhole(out, chunks);
  if (!isQuiet)
    warn(`Wrote ${formatBytes(bytes)}${files > 0 ? `, with ${plural(files, 'event file')}` : ''}. It opens from disk.`);
  failIfUnread(leftOut);
}

function warnOf({ path, failure }: Listing['failures'][number]): void {
  warn(`${path}: ${failure.cause} ${failure.cure}`);
}

const isUnread = ({ failure }: Listing['failures'][number]): boolean =>
  failure.kind !== 'not-a-log' && failure.kind !== 'limit';

const isArtifact = (file: FileEntry): file is Artifact => 'role' in file;

function failIfUnread(leftOut: Listing['failures']): void {
  const count = leftOut.filter(isUnread).length;
  if (count > 0) throw new UserError(`${plural(count, 'file')} could not be read. Run the same command to try again.`);
}

async function publishFolder(logdir: Logdir, page: string, out: string): Promise<void> {
  const logs = path.resolve(out, LOGS_FOLDER);
  const earlier = [...(await publishedPaths(out)), ...(await unfinishedPaths(out))];
  const copiesOfLastTime = new Set(earlier.map((name) => path.join(logs, name)));
  // Where `out` lies inside the logdir, the listing holds those too.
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
      warnOf({ path: file.path, failure: error.failure });
    }
  });
  hideProgress();
  if (errors.length > 0) throw errors[0];
  if (copied.length === 0) throw new UserError('No event file could be read.');
  return copied.sort((a, b) => compareText(a.path, b.path));
}

/** Writes all but the event files and the artifacts, which `logdir` lists as they were copied. */
async function finishFolder(
  logdir: Logdir,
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
  // The logs are published without an index sooner than not at all, as when they are past a limit.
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
  await cp(page, out, { recursive: true, filter: (from) => !path.relative(page, from).startsWith('demo') });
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
