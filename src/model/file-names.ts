import { baseName } from '../sources/event-files';
import { lastRankIn } from '../sources/rank-names';
import { groupBy } from './multimap';

export function directoryOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function joinPath(...parts: string[]): string {
  return parts.filter(Boolean).join('/');
}

/** Takes off what compressing or downloading added. */
function writtenNameOf(path: string): string {
  return baseName(path)
    .replace(/\.gz$/i, '')
    .replace(/ \(\d+\)/, '');
}

const ROLLED = /(?<=tfevents\.[^/]*-[\da-f]{6})-part\d{6}(?=[^/]*$)/;

/** What the logger adds to the name of each file of a log that it rolls over, counting from 0. */
export function rolledMark(part: number): string {
  return `-part${String(part).padStart(6, '0')}`;
}

/** Gathers the files that are one log which was rolled over, in order. Any other file is by itself. */
export function byRoll<Item>(items: readonly Item[], pathOf: (item: Item) => string): Item[][] {
  if (items.length === 1) return [[items[0]]];
  const rolls = groupBy(items, (item) => (ROLLED.test(pathOf(item)) ? pathOf(item).replace(ROLLED, '') : item));
  return [...rolls.values()].map((roll) => roll.sort((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1)));
}

const SMDEBUG = /^\d+_worker_(\d+)\.tfevents$/;
const COMPOSER = /^events\.out\.tfevents-.+-(\d+)$/;

/** The rank in an event file's name, as in `events.out.tfevents.1.host.2.0.rank_3`. */
export function rankOfFile(path: string): number | undefined {
  const name = writtenNameOf(path);
  // No word but `rank` counts in a file's name, since host names hold `gpu` and `worker`.
  const suffix = lastRankIn(name, 'literal');
  if (suffix?.after === '') return suffix.rank;
  const digits = (SMDEBUG.exec(name) ?? COMPOSER.exec(name))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Who opened a file, by its name: `events.out.tfevents.TIME.HOST[.PID.N][SUFFIX]`. */
export interface Opener {
  /** As it was written. */
  fileName: string;
  /** Empty where the name has none. */
  host: string;
  /** `HOST.PID`; without a process id `HOST.TIME`, and without a host the file's name. */
  process: string;
  hasPid: boolean;
  /** In seconds since the Unix epoch, or NaN. */
  openedAt: number;
  /** Tells the files of one process apart. */
  label: string;
}

export function openerOf(path: string): Opener {
  const name = writtenNameOf(path);
  const [, time, rest = ''] = /tfevents\.(\d\.\d+e\d+|\d+)\.(.+)$/.exec(name) ?? [];
  const bare = rest.replace(/[._-]?rank[_-]?\d+$/i, '').replace(/(^|\.)(v2|profile-empty)$/, '');
  const [ending = '', pid, counter] = /\.(\d+)\.(\d+(?:[^.\d][^.]*)?)$/.exec(bare) ?? [];
  const host = bare.slice(0, bare.length - ending.length);
  const process = host === '' ? name : `${host}.${pid ?? time}`;
  const hasPid = pid !== undefined;
  return {
    fileName: name,
    host,
    process,
    hasPid,
    openedAt: Number(time),
    label: hasPid ? `${process}.${counter}` : process,
  };
}

export function hostOfFile(path: string): string {
  return openerOf(path).host;
}
