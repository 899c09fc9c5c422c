import type { ArgsOf } from '../../protocol/requests';
import { writeSnapshot } from '../../sources/local/snapshot';
import type { OpenBytes } from '../../sources/source';
import type { Dataset } from '../dataset';

/** The one-file page, with the event files of some runs. */
export async function* exportSnapshot(
  dataset: Dataset,
  { runs, places, view }: ArgsOf<'snapshot'>,
  template: string,
  openBytes: OpenBytes,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const wanted = new Set(dataset.runsWith(runs).flatMap(({ parts }) => parts.map(({ file }) => file.id)));
  const logdirs = places
    .flatMap((place) => dataset.logdirs.filter((each) => each.place === place))
    .map(async ({ name, logdir: { files, source } }) => {
      const own = [...files.values()].filter(({ id, state }) => wanted.has(id) && state !== 'gone');
      // A dropped file that has grown since it was read can no longer be opened.
      return {
        name,
        files: await Promise.all(own.map(async ({ path, entry }) => (await source.renew?.(path)) ?? entry)),
      };
    });
  yield* writeSnapshot(template, await Promise.all(logdirs), view, openBytes, signal);
}
