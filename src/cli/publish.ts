import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { cp, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { copyOf, formatBytes } from '../format/bytes';
import type { LoadFilter } from '../model/load-filter';
import { compareText } from '../model/natural-order';
import { printable, showProgress, UserError, warn } from '../runtime/node/terminal';
import { DiskFolder } from '../segments/disk-folder';
import { isInside } from '../sources/address';
import { INDEX_FOLDER, SUMMARIES_NAME } from '../sources/event-files';
import { MANIFEST_NAME, manifestOf, manifestText, parseManifest } from '../sources/hosts/manifest';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { writeSnapshot } from '../sources/local/snapshot';
import pLimit from 'p-limit';
import { type FileEntry, type Listing, SourceError } from '../sources/source';
import { addRunFilterOptions, listFiles } from './filters';
import { writeIndex } from './index-command';
import { pageDirectory } from './page-files';
import { replaceWhole } from './whole-file';

interface PublishOptions extends LoadFilter {
  out: string;
  force?: boolean;
  view?: string;
}

type Logdir = Listing & { name: string };

const LOGS_FOLDER = 'logs';
const OPENING_TAG = `<meta name="rankboard-logdir" content="${LOGS_FOLDER}/${MANIFEST_NAME}">`;
const PARALLEL_COPIES = 6;
const { signal: NEVER } = new AbortController();

export function addPublishCommand(program: Command): void {
  addRunFilterOptions(program.command('publish'))
    .description('write the page and a logdir as a folder for any static host, or as one HTML file')
    .argument('<logdir>', 'a directory, file, archive or URL')
    .requiredOption('--out <path>', 'a folder, or a file that ends in .html')
    .option('--force', 'write over what is there')
    .option('--view <link>', 'for an HTML file: open at the view that this copied link shows')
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
  if (there && !force && (isOneFile || readdirSync(out).length > 0)) {
    throw new UserError(`${out} already exists. Add --force to write over it.`);
  }
  const page = pageDirectory();
  const logdir = await listFiles(given, options, { leavesPacked: 'gzip' });
  if (isOneFile) await publishFile(logdir, page, out, view?.slice(view.indexOf('#')) ?? '');
  else await publishFolder(logdir, page, out);
  console.log(printable(out));
}

async function publishFile(logdir: Logdir, page: string, out: string, view: string): Promise<void> {
  const template = await readFile(path.join(page, 'snapshot.html'), 'utf8');
  const bytes = await replaceWhole(out, writeSnapshot(template, [logdir], view, openNodeBytes, NEVER));
  warn(`Wrote ${formatBytes(bytes)}, with ${plural(logdir.files.length, 'event file')}. It opens from disk.`);
}

async function publishFolder(logdir: Logdir, page: string, out: string): Promise<void> {
  const logs = path.resolve(out, LOGS_FOLDER);
  const earlier = await publishedPaths(out);
  const copiesOfLastTime = new Set(earlier.map((name) => path.join(logs, name)));
  // Where `out` lies inside the logdir, the listing holds those too.
  const files = logdir.files.filter(({ location }) => location.kind !== 'disk' || !copiesOfLastTime.has(location.path));
  if (files.length === 0 || files.some(({ location }) => location.kind === 'disk' && isWithin(logs, location.path))) {
    throw new UserError(`The logdir has files in ${logs}, where its copy would go. Give another --out.`);
  }
  for (const name of [...files.map((file) => file.path), ...earlier, `${INDEX_FOLDER}/${SUMMARIES_NAME}`])
    refuseLinkedFolder(logs, name);

  const copied: FileEntry[] = [];
  const limit = pLimit(PARALLEL_COPIES);
  const hideProgress = showProgress(() => `Copied ${copied.length} of ${files.length} files`);
  const copies = files.map((file) => limit(() => copy(file, logs)).then((done) => done && copied.push(done)));
  await Promise.all(copies).finally(hideProgress);
  if (copied.length === 0) throw new UserError('No event file could be read.');
  copied.sort((a, b) => compareText(a.path, b.path));

  // A run that is now left out must not stay on the host.
  const kept = new Set(files.map((file) => file.path));
  for (const stale of earlier) if (!kept.has(stale)) await rm(path.join(logs, stale), { force: true });
  const oldIndex = new DiskFolder(path.join(logs, INDEX_FOLDER));
  await oldIndex.remove((await oldIndex.list()).map((file) => file.path));
  // The logs are published without an index sooner than not at all, as when they are past a limit.
  const { index } = await writeIndex(logs, { name: logdir.name }, new Set(copied.map((file) => file.path))).catch(
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      warn(`No index was written. ${error.message}`);
      return { index: undefined };
    },
  );
  const manifest = manifestOf({ ...logdir, files: copied, index }, { name: logdir.name });
  await replaceWhole(path.join(logs, MANIFEST_NAME), manifestText(manifest));
  await cp(page, out, { recursive: true, filter: (from) => path.relative(page, from) !== 'demo' });
  const html = await readFile(path.join(page, 'index.html'), 'utf8');
  await replaceWhole(path.join(out, 'index.html'), html.replace('</head>', `  ${OPENING_TAG}\n  </head>`));
  // Jekyll would leave out names that start with an underscore or a dot.
  await replaceWhole(path.join(out, '.nojekyll'), '');

  const bytes = copied.reduce((sum, { size = 0 }) => sum + size, 0);
  warn(
    `Wrote the page and ${plural(copied.length, 'event file')} (${formatBytes(bytes)}). Upload the folder to any static host.`,
  );
  if (copied.length < files.length)
    throw new UserError(`${plural(files.length - copied.length, 'file')} could not be read.`);
}

/** Undefined, after a warning, if the file cannot be read. */
async function copy(file: FileEntry, logs: string): Promise<FileEntry | undefined> {
  // On Windows a backslash in a hosted name could climb out of the folder.
  const target = path.join(logs, path.sep === '/' ? file.path : file.path.replaceAll('\\', '_'));
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of (await openNodeBytes(file.location, { start: 0 }, NEVER)).chunks) yield copyOf(chunk);
  }
  try {
    return { ...file, size: await replaceWhole(target, chunks()) };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    warn(`${file.path}: ${error.message}`);
    return undefined;
  }
}

/** The event files that an earlier `publish` put in the folder, which are the only ones that may be removed. */
async function publishedPaths(out: string): Promise<string[]> {
  const read = (...names: string[]): Promise<string> => readFile(path.join(out, ...names), 'utf8').catch(() => '');
  if (!(await read('index.html')).includes(OPENING_TAG)) return [];
  return (parseManifest(await read(LOGS_FOLDER, MANIFEST_NAME))?.files ?? []).map((file) => file.path).filter(isInside);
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
