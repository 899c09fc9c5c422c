import { isEventFile, withoutArchiveEnding } from '../sources/event-files';
import { joinGaps } from '../sources/noted-gaps';
import { spellsRank } from '../sources/rank-names';
import type { Gaps, Listing } from '../sources/source';
import { directoryOf, joinPath, rankOfFile } from './file-names';

// Says where logs are known to be missing: left out by a filter, unreadable or cut off. Findings need this, or they
// would blame a rank for a log that merely was not loaded. A "place" is a folder, or `FOLDER/rank_N` for one rank in
// it.

/** An event file's folder, and below that its rank if its name has one. */
export function placeOfFile(path: string): string {
  const rank = rankOfFile(path);
  return joinPath(directoryOf(path), rank === undefined ? '' : `rank_${rank}`);
}

/** A place, and each folder above it up to the logdir's root, which is ''. */
export function placesFrom(place: string): string[] {
  return place === '' ? [''] : [place, ...placesFrom(directoryOf(place))];
}

/** The places of which some logs could not be had. `unread` are event files that failed. */
export function cutPlacesOf({ failures, cutShort = [] }: Omit<Listing, 'files'>, unread: readonly string[]): string[] {
  const failed = failures.map(({ path }) => withoutArchiveEnding(path));
  const places = failed.map((path) => (isEventFile(path) ? placeOfFile(path) : path));
  return [...new Set([...cutShort, ...places, ...unread.map(placeOfFile)])];
}

/**
 * What a copy of some of a logdir's files must say of the rest, so that no rank is blamed for the copy's own gaps. It
 * names only the ranks beside those that are kept, since a run may have been left out to keep it private.
 */
export function gapsOfCopy(
  listing: Omit<Listing, 'files'>,
  paths: { kept: readonly string[]; omitted?: readonly string[]; unread?: readonly string[] },
): Gaps {
  const cut = cutPlacesOf(listing, paths.unread ?? []);
  const absent = [...(listing.leftOut ?? []), ...(paths.omitted ?? []).map(placeOfFile), ...cut];
  if (absent.length === 0) return {};
  const kept = new Set(paths.kept.flatMap((path) => placesFrom(placeOfFile(path))));
  const shapeOf = (place: string): string => place.replace(/\d+/g, '*');
  const shapes = new Set([...kept].map(shapeOf));
  const isAbsentRank = (place: string): boolean => !kept.has(place) && spellsRank(place) && shapes.has(shapeOf(place));
  return joinGaps({ leftOut: absent.filter(isAbsentRank), cutShort: cut.filter((place) => kept.has(place)) });
}
