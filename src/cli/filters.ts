import type { Command } from 'commander';
import { type LoadFilter, problemWithFilter } from '../model/load-filter';
import { UserError } from '../runtime/node/terminal';

export function addRunFilterOptions(command: Command): Command {
  return command
    .option('--runs <pattern>', 'only runs that match this regular expression')
    .option('--exclude-runs <pattern>', 'leave out runs that match');
}

export function addFilterOptions(command: Command): Command {
  return addRunFilterOptions(command)
    .option('--tags <pattern>', 'only tags that match this regular expression')
    .option('--exclude-tags <pattern>', 'leave out tags that match');
}

/** Picks the filter out of a command's options, and refuses a bad pattern. */
export function filterOf({ runs, excludeRuns, tags, excludeTags }: LoadFilter): LoadFilter {
  const filter = { runs, excludeRuns, tags, excludeTags };
  const problem = problemWithFilter(filter);
  if (problem) throw new UserError(problem);
  return filter;
}
