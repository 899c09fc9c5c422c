import { LIMITS } from '../../format/limits';
import {
  baseName,
  isArchive,
  isEventFile,
  isProjectorConfig,
  isSettingsFile,
  withoutArchiveEnding,
} from '../event-files';
import { lastRankIn } from '../rank-names';
import type { FileEntry, Listing } from '../source';
import type { Budget } from './budget';
import { unpack, type UnpackOptions } from './unpack';

const MOST_NESTING = 3;

export interface Expansion extends Listing {
  /** The name that a lone archive gives to the logdir. */
  name?: string;
  /** Its other files that may matter: artifacts and settings. */
  others: FileEntry[];
}

interface ExpandOptions extends UnpackOptions {
  /** The archive is the whole logdir, and not one file among others. */
  isAlone: boolean;
}

/** An archive's event files, under the paths that they would have in the logdir had it been unpacked. */
export async function expand(file: FileEntry, options: ExpandOptions, outer?: Budget, nesting = 1): Promise<Expansion> {
  const { form, contents } = await unpack(file, options, outer);
  const { members, failure, topFolder, budget } = contents;
  const failures = failure ? [{ path: file.path, failure }] : [];
  if (form === 'plain') return { files: [file], others: [], failures };
  const entryOf = (path: string, blob: Blob): FileEntry => ({
    path,
    location: { kind: 'blob', blob },
    size: blob.size,
    version: file.version,
    identity: file.identity,
    // A member may be a slice of the archive, and so become unreadable with it. For one that is a copy, this does no
    // harm.
    isFleeting: file.isFleeting,
  });
  if (form === 'gzip') return { files: [...members].map(([path, blob]) => entryOf(path, blob)), others: [], failures };

  const stem = withoutArchiveEnding(file.path);
  const dropsTop =
    topFolder !== undefined &&
    (options.isAlone
      ? !namesRank(
          topFolder,
          [...members.keys()].filter((path) => !isSettingsFile(path)),
        )
      : topFolder === baseName(stem));
  const place = (path: string): string =>
    (options.isAlone ? '' : `${stem}/`) + (dropsTop ? path.slice(topFolder.length + 1) : path);

  const expansion: Expansion = { name: dropsTop ? topFolder : baseName(stem), files: [], others: [], failures };
  for (const [path, size] of contents.undrawn) expansion.others.push({ ...entryOf(place(path), new Blob()), size });
  const only = await namedByConfigs(members);
  // A config may come after the files that it names, so those take a second reading.
  const named = only.size > 0 ? (await unpack(file, { ...options, only })).contents : undefined;
  for (const [path, blob] of named?.members ?? []) expansion.others.push(entryOf(place(path), blob));
  if (named?.failure && !failure) failures.push({ path: file.path, failure: named.failure });
  for (const [path, blob] of members) {
    const member = entryOf(place(path), blob);
    if (!isArchive(path)) {
      (isEventFile(path) ? expansion.files : expansion.others).push(member);
    } else if (nesting >= MOST_NESTING) {
      const cause = `It is past the limit of ${MOST_NESTING} archives, one inside the other.`;
      failures.push({ path: member.path, failure: { kind: 'limit', cause, cure: 'Unpack the outer ones.' } });
    } else {
      const inner = await expand(member, { ...options, isAlone: false }, budget, nesting + 1);
      for (const innerFile of inner.files) expansion.files.push(innerFile);
      for (const other of inner.others) expansion.others.push(other);
      for (const failed of inner.failures) failures.push(failed);
    }
  }
  return expansion;
}

/** Every path that a projector's config among the members may mean. */
async function namedByConfigs(members: ReadonlyMap<string, Blob>): Promise<Set<string>> {
  const named = new Set<string>();
  for (const [path, blob] of members) {
    if (!isProjectorConfig(path)) continue;
    const { configIn, pathsIn, placesFor } = await import('../artifacts/projector-files');
    const config = configIn(new Uint8Array(await blob.slice(0, LIMITS.projectorConfigBytes + 1).arrayBuffer()));
    for (const place of pathsIn(config).flatMap((given) => placesFor(given, path))) named.add(place);
  }
  return named;
}

/** Whether some member would lose its rank along with the top folder. */
function namesRank(top: string, paths: string[]): boolean {
  const hasRank = (name: string): boolean => lastRankIn(name, 'strong') !== undefined;
  return hasRank(top) && paths.some((path) => !hasRank(path.slice(top.length, path.lastIndexOf('/'))));
}
