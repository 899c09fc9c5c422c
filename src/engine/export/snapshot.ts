import { directoryOf } from '../../model/file-names';
import { gapsOfCopy } from '../../model/gaps';
import type { Run } from '../../model/run';
import type { ArgsOf } from '../../protocol/requests';
import { artifactsWhere } from '../../sources/artifacts/artifact';
import { packSnapshot, type SnapshotLogdir } from '../../sources/local/pack-snapshot';
import type { Artifact, Failure, OpenBytes } from '../../sources/source';
import type { Dataset } from '../dataset';

const GONE: Failure = { kind: 'not-found', cause: 'The file is no longer there.', cure: 'Tick other runs.' };

/**
 * Writes the one-file page, with the event files of the chosen runs, and every artifact that is not in another run's
 * folder.
 */
export async function* exportSnapshot(
  dataset: Dataset,
  { runs, places, view }: ArgsOf<'snapshot'>,
  template: string,
  openBytes: OpenBytes,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const wanted = new Set(dataset.runsWith(runs).flatMap(({ parts }) => parts.map(({ file }) => file.id)));
  const configsOf = (owners: Run[]): Artifact[] =>
    owners.flatMap(({ projectors = [] }) => projectors.map(({ config }) => config));
  // A folder of embeddings is a run even without a log.
  const unticked = new Set(configsOf(dataset.runs));
  for (const config of configsOf(dataset.runsWith(runs))) unticked.delete(config);
  const logdirs = places
    .flatMap((place) => dataset.logdirs.filter((each) => each.place === place))
    .map(({ name, logdir: { files, source, listing, listedPaths } }): SnapshotLogdir => {
      const own = [...files.values()].filter(({ id }) => wanted.has(id));
      const there = own.filter(({ state }) => state !== 'gone');
      const [withLogs, kept] = [listedPaths, own.map(({ path }) => path)].map(
        (paths) => new Set(paths.map(directoryOf)),
      );
      const isWanted = (path: string): boolean => {
        const folder = directoryOf(path);
        return withLogs.has(folder) ? kept.has(folder) : folder === '' || isWanted(folder);
      };
      return {
        name,
        artifacts: artifactsWhere(
          listing.artifacts?.filter((each) => !unticked.has(each)),
          isWanted,
        ),
        // A listing may give no sizes, and the snapshot's is judged before it is packed.
        files: there.map(({ entry, bytesRead }) =>
          entry.location.kind === 'gzip' ? entry : { ...entry, sizeHint: bytesRead },
        ),
        failures: own.filter(({ state }) => state === 'gone').map(({ path }) => ({ path, failure: GONE })),
        settings: listing.settings,
        areLoose: source.isLoose,
        gaps: (kept, unread) => gapsOfCopy(listing, { kept, unread, omitted: listedPaths }),
        renew: async (path) => source.renew?.(path),
      };
    });
  yield* (await packSnapshot(template, logdirs, view, openBytes, signal)).chunks;
}
