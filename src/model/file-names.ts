import { baseName } from '../sources/event-files';
import { lastRankIn } from '../sources/rank-names';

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

const SMDEBUG = /^\d+_worker_(\d+)\.tfevents$/;
const COMPOSER = /^events\.out\.tfevents-.+-(\d+)$/;

export function rankOfFile(path: string): number | undefined {
  const name = writtenNameOf(path);
  // No word but `rank` counts in a file's name, since host names hold `gpu` and `worker`.
  const suffix = lastRankIn(name, 'literal');
  if (suffix?.after === '') return suffix.rank;
  const digits = (SMDEBUG.exec(name) ?? COMPOSER.exec(name))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The host in `events.out.tfevents.TIME.HOST[.PID.N][SUFFIX]`, or '' where the name has none. */
export function hostOfFile(path: string): string {
  const rest = /tfevents\.(?:\d\.\d+e\d+|\d+)\.(.+)$/.exec(writtenNameOf(path))?.[1] ?? '';
  return rest
    .replace(/[._-]?rank[_-]?\d+$/i, '')
    .replace(/(^|\.)(v2|profile-empty)$/, '')
    .replace(/\.\d+\.\d+([^.\d][^.]*)?$/, '');
}
