import { joinPath } from '../../model/file-names';
import { cutPlacesOf, placeOfFile, placesFrom } from '../../model/gaps';
import { listAt } from '../../model/multimap';
import type { Run } from '../../model/run';
import { baseName, withoutArchiveEnding } from '../../sources/event-files';
import { lastRankIn } from '../../sources/rank-names';
import type { Dataset } from '../dataset';
import type { Sliced } from '../slices';

/**
 * Logs that are known to exist but were not loaded: filtered out, left out of a copy, or unreadable. The detectors ask,
 * so that they do not report such a rank as missing or as having ended early.
 */
export interface Unseen {
  /** The ranks of a job that have a log somewhere, loaded or not. */
  ranksOf(job: string): Iterable<number>;
  /** Whether some of the run's log may be lost. */
  isCut(run: Run): boolean;
  /** Whether whole ranks of the run's job may be lost. */
  hidesRanks(run: Run): boolean;
}

export const NOTHING_UNSEEN: Unseen = { ranksOf: () => [], isCut: () => false, hidesRanks: () => false };

export function* unseenIn({ logdirs, groups }: Dataset): Sliced<Unseen> {
  const ranks = new Map(groups.map(({ name }) => [name, new Set<number>()]));
  // Jobs by their names up to the starred folder, such as `node*` for `node*/train`. If such a folder is lost, every
  // job below it loses a rank.
  const jobsBelow = new Map<string, string[]>();
  for (const { name } of groups) listAt(jobsBelow, /^[^*]*[^/]*/.exec(name)?.[0] ?? '').push(name);
  const cutIn = new Map<string, Set<string>>();

  for (const { name, logdir } of logdirs) {
    const failed = [...logdir.files.values()].filter(({ failure }) => failure).map(({ path }) => path);
    const cut = [...cutPlacesOf(logdir.listing, failed), ...(logdir.failure && logdir.files.size === 0 ? [''] : [])];
    cutIn.set(name, new Set(cut));
    const note = (place: string, jobsAt: (starred: string) => string[]): void => {
      for (const shown of [place, joinPath(withoutArchiveEnding(name), place)])
        for (const [starred, rank] of starredFormsOf(shown))
          for (const job of jobsAt(starred)) ranks.get(job)?.add(rank);
    };
    const jobsNamed = (starred: string): string[] =>
      (jobsBelow.get(starred) ?? []).filter((job) => job.includes('*', starred.length)).concat(starred);
    for (const place of [...logdir.listedPaths.map(placeOfFile), ...(logdir.listing.leftOut ?? [])]) {
      note(place, jobsNamed);
      yield;
    }
    for (const place of cut) note(place, (starred) => jobsBelow.get(starred) ?? []);
  }

  const cutPlacesAbove = ({ logdir, parts }: Run): string[] => {
    const cut = cutIn.get(logdir);
    return cut?.size ? parts.flatMap(({ file }) => placesFrom(placeOfFile(file.path)).filter((at) => cut.has(at))) : [];
  };
  const isOwnFolder = (run: Run, place: string): boolean =>
    (['strong', 'weak'] as const).some((words) => {
      const name = baseName(joinPath(run.logdir, place));
      return lastRankIn(name, words)?.rank === run.rank && `/${run.name}/`.includes(`/${name}/`);
    });
  return {
    ranksOf: (job) => ranks.get(job) ?? [],
    isCut: (run) => cutPlacesAbove(run).length > 0,
    hidesRanks: (run) =>
      run.needsFolder === true ||
      cutPlacesAbove(run).some((place) => !placesFrom(place).some((at) => isOwnFolder(run, at))),
  };
}

/** The job names that a path could belong to: the path or a folder above it, with a star for one of its numbers. */
function* starredFormsOf(name: string): Generator<[starred: string, rank: number]> {
  for (const { 0: digits, index } of name.matchAll(/\d+/g)) {
    const starred = `${name.slice(0, index)}*${name.slice(index + digits.length)}/`;
    for (let end = starred.indexOf('/', index); end >= 0; end = starred.indexOf('/', end + 1))
      yield [starred.slice(0, end), Number(digits)];
  }
}
