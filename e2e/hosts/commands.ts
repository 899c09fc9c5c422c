import { Command } from 'commander';
import { addIndexCommand } from '../../src/cli/index-command';
import { addManifestCommand } from '../../src/cli/manifest';
import { addPublishCommand } from '../../src/cli/publish';
import { addServeCommand } from '../../src/cli/serve';

/** The least that the commands need of the built page, so that their tests need no build. */
export const PAGE_FILES = {
  'index.html': Buffer.from('<!doctype html><html><head><title>Rankboard</title></head><body></body></html>'),
  'snapshot.html': Buffer.from('<!doctype html><body><!--rankboard-snapshot--></body>'),
  'assets/page.js': Buffer.from('export {};'),
  'demo/rankboard.json': Buffer.from('{}'),
};

/** Runs a serving or sharing command in this process. */
export async function runCommand(...args: string[]): Promise<void> {
  const program = new Command('rankboard').exitOverride().configureOutput({ writeErr: () => {} });
  for (const add of [addServeCommand, addPublishCommand, addManifestCommand, addIndexCommand]) add(program);
  await program.parseAsync(args, { from: 'user' });
}
