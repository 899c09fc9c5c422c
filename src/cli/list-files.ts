import { fileTest, type LoadFilter } from '../model/load-filter';
import { UserError, warn } from '../runtime/node/terminal';
import { withoutSecrets } from '../sources/address';
import type { ListerOptions } from '../sources/listing';
import { nodeSource } from '../sources/node-source';
import type { Listing } from '../sources/source';
import { filterOf } from './filters';

/** The files of the chosen runs, for a command that passes them on unread. Throws if there are none. */
export async function listFiles(
  logdir: string,
  flags: LoadFilter,
  options: ListerOptions,
): Promise<Listing & { name: string }> {
  const filter = filterOf(flags);
  const source = nodeSource(logdir, options);
  const { files, companions, failures } = await source.list(new AbortController().signal);
  for (const { path, failure } of failures) warn(`${path}: ${failure.cause} ${failure.cure}`);
  if (files.length === 0) {
    throw new UserError(
      `${withoutSecrets(logdir)} holds no event files. Their names contain "tfevents": check the path.`,
    );
  }
  const isChosen = fileTest(filter, source.name, false);
  const chosen = files.filter(({ path }) => isChosen(path));
  if (chosen.length === 0)
    throw new UserError('No run is left by --runs and --exclude-runs. "rankboard inspect" lists the runs.');
  return { name: source.name, files: chosen, companions: companions.filter(({ path }) => isChosen(path)), failures };
}
