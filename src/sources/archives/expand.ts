import { baseName, companionKind, isArchive, isSettingsFile, withoutArchiveEnding } from '../event-files';
import { lastRankIn } from '../rank-names';
import type { FileEntry, Listing } from '../source';
import type { Budget } from './budget';
import { unpack, type UnpackOptions } from './unpack';

const MOST_NESTING = 3;

export interface Expansion extends Listing {
  /** The name that a lone archive gives to the logdir. */
  name?: string;
  settingsFiles?: FileEntry[];
}

export interface ExpandOptions extends UnpackOptions {
  /** The archive is the whole logdir, and not one file among others. */
  isAlone: boolean;
}

/** An archive's event files, under the paths that they would have in the logdir had it been unpacked. */
export async function expand(file: FileEntry, options: ExpandOptions, outer?: Budget, nesting = 1): Promise<Expansion> {
  const { form, contents } = await unpack(file, options, outer);
  const { members, failure, topFolder, budget } = contents;
  const failures = failure ? [{ path: file.path, failure }] : [];
  if (form === 'plain') return { files: [file], companions: [], failures };
  const entryOf = (path: string, blob: Blob): FileEntry => ({
    path,
    location: { kind: 'blob', blob },
    size: blob.size,
    version: file.version,
    identity: file.identity,
    // Only a slice can die with its archive, but nothing is lost by keeping the media of a copy.
    isFleeting: file.isFleeting,
  });
  if (form === 'gzip')
    return { files: [...members].map(([path, blob]) => entryOf(path, blob)), companions: [], failures };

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

  const expansion: Expansion = { name: dropsTop ? topFolder : baseName(stem), files: [], companions: [], failures };
  for (const path of contents.companions) {
    const what = companionKind(path);
    if (what) expansion.companions.push({ path: place(path), what });
  }
  for (const [path, blob] of members) {
    const member = entryOf(place(path), blob);
    if (isSettingsFile(path)) {
      (expansion.settingsFiles ??= []).push(member);
    } else if (!isArchive(path)) {
      expansion.files.push(member);
    } else if (nesting >= MOST_NESTING) {
      const cause = `It is past the limit of ${MOST_NESTING} archives, one inside the other.`;
      failures.push({ path: member.path, failure: { kind: 'limit', cause, cure: 'Unpack the outer ones.' } });
    } else {
      const inner = await expand(member, { ...options, isAlone: false }, budget, nesting + 1);
      for (const innerFile of inner.files) expansion.files.push(innerFile);
      for (const settings of inner.settingsFiles ?? []) (expansion.settingsFiles ??= []).push(settings);
      for (const companion of inner.companions) expansion.companions.push(companion);
      for (const failed of inner.failures) failures.push(failed);
    }
  }
  return expansion;
}

/** Whether some member would lose its rank along with the top folder. */
function namesRank(top: string, paths: string[]): boolean {
  const hasRank = (name: string): boolean => lastRankIn(name, 'strong') !== undefined;
  return hasRank(top) && paths.some((path) => !hasRank(path.slice(top.length, path.lastIndexOf('/'))));
}
