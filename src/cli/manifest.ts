import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import type { LoadFilter } from '../model/load-filter';
import { printable } from '../runtime/node/terminal';
import { MANIFEST_NAME } from '../sources/event-files';
import { manifestOf, manifestText } from '../sources/hosts/manifest';
import { localPath } from '../sources/node-source';
import { addRunFilterOptions, listFiles } from './filters';

export function addManifestCommand(program: Command): void {
  addRunFilterOptions(program.command('manifest'))
    .description(`write ${MANIFEST_NAME} into a logdir, for a host that cannot list folders`)
    .argument('<logdir>', 'a directory; for a file, an archive or a URL the manifest is printed')
    .option('--out <path>', 'write it here instead; - is standard output')
    .addHelpText('after', '\nExample:\n  rankboard manifest site/logs')
    .action(async (logdir: string, options: LoadFilter & { out?: string }) => {
      // The host will have the archives, not their members.
      const text = manifestText(manifestOf(await listFiles(logdir, options, { leavesPacked: 'all' }), {}));
      const onDisk = localPath(logdir);
      const out = options.out ?? (onDisk !== undefined && isDirectory(onDisk) ? onDisk : '-');
      if (out === '-') return void process.stdout.write(text);
      const file = isDirectory(out) ? path.join(out, MANIFEST_NAME) : out;
      await writeFile(file, text);
      console.log(printable(file));
    });
}

function isDirectory(at: string): boolean {
  return statSync(at, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
