import type { Command } from 'commander';
import { gapsOfCopy } from '../model/gaps';
import { fileTest, type LoadFilter, problemWithFilter } from '../model/load-filter';
import { UserError, warn } from '../runtime/node/terminal';
import { withoutSecrets } from '../sources/address';
import { artifactsWhere, passedOn } from '../sources/artifacts/artifact';
import type { ListerOptions } from '../sources/listing';
import { nodeSource } from '../sources/node-source';
import type { Listing } from '../sources/source';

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

export type ListedLogdir = Listing & { name: string };

/** The files of the chosen runs, for a command that passes them on unread. Throws if there are none. */
export async function listFiles(logdir: string, flags: LoadFilter, options: ListerOptions): Promise<ListedLogdir> {
  const filter = filterOf(flags);
  const source = nodeSource(logdir, options);
  const listing = await source.list(new AbortController().signal);
  const { files, failures, settings, index } = listing;
  for (const { path, failure } of failures) warn(`${path}: ${failure.cause} ${failure.cure}`);
  if (files.length + passedOn(listing.artifacts).length === 0) {
    throw new UserError(
      `${withoutSecrets(logdir)} holds no event files. Their names contain "tfevents": check the path.`,
    );
  }
  const isChosen = fileTest(filter, source.name, false);
  const chosen = files.filter(({ path }) => isChosen(path));
  const artifacts = artifactsWhere(listing.artifacts, isChosen);
  if (chosen.length + passedOn(artifacts).length === 0)
    throw new UserError('No run is left by --runs and --exclude-runs. "rankboard inspect" lists the runs.');
  return {
    name: source.name,
    files: chosen,
    artifacts,
    failures,
    settings,
    index,
    ...gapsOfCopy(listing, { kept: chosen.map(({ path }) => path), omitted: files.map(({ path }) => path) }),
  };
}
