import { openAsBlob, readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { formatBytes } from '../format/bytes';
import { gapsOfCopy } from '../model/gaps';
import type { LoadFilter } from '../model/load-filter';
import { printable, UserError, warn } from '../runtime/node/terminal';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { packSnapshot } from '../sources/local/pack-snapshot';
import { leftOutOf } from '../sources/local/snapshot';
import type { Gaps } from '../sources/source';
import { addRunFilterOptions, type ListedLogdir, listFiles } from './filters';
import { failIfUnread, warnOfLeftOut } from './left-out';
import { pageDirectory } from './page-files';
import { publishFolder } from './publish-folder';
import { isUnfinished } from './unfinished-site';
import { replaceWhole } from './whole-file';

interface PublishOptions extends LoadFilter {
  out: string;
  force?: boolean;
  view?: string;
  quiet?: boolean;
}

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

async function publishFile(
  logdir: ListedLogdir,
  page: string,
  out: string,
  view: string,
  isQuiet = false,
): Promise<void> {
  const template = await readFile(path.join(page, 'snapshot.html'), 'utf8');
  const gaps = (kept: string[], unread: string[]): Gaps => gapsOfCopy(logdir, { kept, unread });
  const logdirs = [
    { name: logdir.name, files: logdir.files, artifacts: logdir.artifacts, settings: logdir.settings, gaps },
  ];
  const { signal } = new AbortController();
  const { chunks, files, artifacts, leftOut } = await packSnapshot(template, logdirs, view, openNodeBytes, signal);
  leftOut.forEach(warnOfLeftOut);
  const bytes = await replaceWhole(out, chunks);
  const held = [
    files > 0 && plural(files, 'event file'),
    artifacts > 0 && `${plural(artifacts, 'file')} of traces and embeddings`,
  ].filter(Boolean);
  if (!isQuiet)
    warn(`Wrote ${formatBytes(bytes)}${held.length > 0 ? `, with ${held.join(' and ')}` : ''}. It opens from disk.`);
  failIfUnread(leftOut);
}
