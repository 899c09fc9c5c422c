import { formatBytes } from '../format/bytes';
import { isDamage } from '../format/records/problems';
import type { LogdirStatus } from '../protocol/changes';
import type { Failure } from '../sources/source';
import type { Load } from './engine';
import { totalBytesOf } from './file-rows';
import type { Logdir } from './ingest/logdir';

export function statusOf({ logdir, follower }: Load, key: string, name: string, isLive?: boolean): LogdirStatus {
  const { isLoading, wasCancelled, choices, syncedAtMs, listing } = logdir;
  const totals = {
    filesDone: 0,
    goneFiles: 0,
    troubledFiles: listing.failures.length,
    bytes: 0,
    bytesRead: 0,
    scalarPoints: 0,
  };
  let firstFailed: LogdirStatus['firstFailed'] = listing.failures[0];
  for (const file of logdir.files.values()) {
    if (file.state !== 'reading') totals.filesDone++;
    if (file.state === 'gone') totals.goneFiles++;
    if (file.failure || file.problems.some(isDamage)) totals.troubledFiles++;
    if (file.failure) firstFailed ??= { path: file.path, failure: file.failure };
    totals.bytes += totalBytesOf(file);
    totals.bytesRead += file.bytesRead;
    totals.scalarPoints += file.contents.scalarPoints;
  }
  return {
    key,
    name,
    isLoading,
    wasCancelled,
    choices,
    syncedAtMs,
    firstFailed,
    ...totals,
    notices: [...(logdir.shelf?.notices ?? [])],
    indexed: logdir.shelf?.indexed.files ? { ...logdir.shelf.indexed } : undefined,
    failure: logdir.failure ?? emptinessOf(logdir),
    canFollow: follower.canFollow,
    isFollowing: follower.isFollowed(isLive),
    files: logdir.files.size,
    artifacts: listing.artifacts?.length ?? 0,
  };
}

function emptinessOf(logdir: Logdir): Failure | undefined {
  const { name, files, listedPaths, listing, choices, syncedAtMs } = logdir;
  if (files.size > 0 || choices || syncedAtMs === undefined || listing.artifacts?.length) return undefined;
  if (listing.failures.length > 0) return listing.failures[0].failure;
  const kind = 'no-event-files';
  if (listedPaths.length > 0) {
    return {
      kind,
      cause: `The run filter leaves out every file of “${name}”.`,
      cure: 'Widen the pattern, or clear it.',
    };
  }
  return {
    kind,
    cause: `“${name}” holds no event files. Rankboard looked in every folder, and inside .zip, .tar and .gz archives, for names that contain “tfevents”.`,
    cure: 'Choose the folder that you would give TensorBoard as --logdir.',
  };
}

function sizeLimitFailure(name: string, limit: string): Failure {
  return {
    kind: 'limit',
    cause: `Loading “${name}” stopped at the limit of ${limit}.`,
    cure: 'Load only some of it, with a run or tag filter.',
    offersFilter: true,
  };
}

export function memoryLimitFailure(name: string, limitBytes: number): Failure {
  const limit = limitBytes % 2 ** 30 === 0 ? `${limitBytes / 2 ** 30} GiB` : formatBytes(limitBytes);
  return { ...sizeLimitFailure(name, `${limit} of data in memory`), needsMemory: true };
}

export function seriesLimitFailure(name: string, limit: number): Failure {
  return sizeLimitFailure(name, `${limit.toLocaleString('en-US')} series (runs times tags)`);
}
