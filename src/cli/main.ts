#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { UserError, warn } from '../runtime/node/terminal';
import { SourceError } from '../sources/source';
import { addCacheCommand } from './cache-command';
import { addCheckCommand } from './check';
import { addCompareCommand } from './compare';
import { addExportCommand } from './export';
import { addPythonCommands } from './for-python';
import { addIndexCommand } from './index-command';
import { addInspectCommand } from './inspect';
import { addManifestCommand } from './manifest';
import { addProfileCommand } from './profile';
import { addPublishCommand } from './publish';
import { addServeCommand } from './serve';

const COMMANDS = [
  addServeCommand,
  addCheckCommand,
  addCompareCommand,
  addProfileCommand,
  addInspectCommand,
  addExportCommand,
  addPublishCommand,
  addManifestCommand,
  addIndexCommand,
  addCacheCommand,
  addPythonCommands,
];

/** Commands that came after the first release, in which their names could only mean a folder to serve. */
const LATER_COMMANDS = ['index', 'cache', 'compare', 'profile'];

const EXAMPLES = `
Examples:
  rankboard runs/heat                      open the logdir in a browser
  rankboard check runs/heat                say what went wrong, and on which rank
  rankboard compare runs --metric val/loss say which variant won
  rankboard profile runs/heat              say where each rank's time goes
  rankboard export runs/heat --out all.csv write every scalar point
  rankboard inspect s3://bucket/runs/heat  list what a hosted logdir holds

A LOGDIR is a directory, a file, an archive or a URL.`;

/** A broken pipe is no error: its reader, such as `head`, has all that it wants. */
function endQuietly(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') warn(`Could not write the output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? (process.exitCode ?? 0) : 2);
}

function exitStatusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isSystemError = error instanceof Error && 'syscall' in error;
  if (error instanceof UserError || error instanceof SourceError || isSystemError) warn(error.message);
  else console.error('rankboard: This is a bug in Rankboard. Please report it.\n', error);
  return 2;
}

process.stdout.on('error', endQuietly);
process.stderr.on('error', () => {});
const program = new Command('rankboard').description(description).version(version).exitOverride();
program.addHelpText('after', EXAMPLES);
for (const addCommand of COMMANDS) addCommand(program);
try {
  refuseMistypedCommand(program, process.argv[2]);
  const args = process.argv.slice(2);
  await program.parseAsync(namesFolderToServe(args) ? ['serve', ...args] : args, { from: 'user' });
} catch (error) {
  process.exitCode = exitStatusOf(error);
}

/** Whether the first word is one of `LATER_COMMANDS` and also a folder, with only options of `serve` after it. */
function namesFolderToServe([word, ...rest]: string[]): boolean {
  if (!LATER_COMMANDS.includes(word) || !existsSync(word)) return false;
  const trial = new Command().exitOverride();
  addServeCommand(trial);
  const { operands, unknown } = trial.commands[0].parseOptions(rest);
  return operands.length + unknown.length === 0;
}

/** With `serve` as the default, any first word passes for a logdir. This refuses one that is no file and nearly a command. */
function refuseMistypedCommand(program: Command, word = ''): void {
  if (!/^[a-z]+$/i.test(word) || existsSync(word)) return;
  // A program with no default command makes Commander's own suggestion.
  const strict = new Command().exitOverride().configureOutput({ outputError: () => {} });
  for (const name of [...program.commands.map((command) => command.name()), 'help']) strict.command(name);
  try {
    strict.parse([word], { from: 'user' });
  } catch (error) {
    const suggestion = /Did you mean .+\?/.exec((error as Error).message)?.[0];
    if (suggestion) throw new UserError(`“${word}” is neither a command nor a logdir. ${suggestion}`);
  }
}
