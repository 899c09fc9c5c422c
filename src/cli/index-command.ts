import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { formatBytes } from '../format/bytes';
import { printable, UserError, warn } from '../runtime/node/terminal';
import { INDEX_FOLDER, MANIFEST_NAME } from '../sources/event-files';
import { manifestOf, manifestText, parseManifest } from '../sources/hosts/manifest';
import { localPath } from '../sources/node-source';
import { listFiles } from './filters';
import { maxMemoryOption } from './load';
import { parseShare, shareFromLauncher } from './shares';
import { replaceWhole } from './whole-file';
import { type IndexOptions, READ_ONLY_CURE, writeIndex } from './write-index';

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

/** `publish` puts a logdir in a folder named `logs`, and its real name in the manifest. */
async function nameInManifest(logdir: string): Promise<string | undefined> {
  return readFile(path.join(logdir, MANIFEST_NAME), 'utf8')
    .then((text) => parseManifest(text)?.name)
    .catch(() => undefined);
}
