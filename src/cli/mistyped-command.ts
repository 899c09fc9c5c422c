import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { UserError } from '../runtime/node/terminal';

/** With `serve` as the default, any first word passes for a logdir. This refuses one that is no file and nearly a command. */
export function refuseMistypedCommand(program: Command, word = ''): void {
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
