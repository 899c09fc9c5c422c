import { isDamage } from '../format/records/problems';
import type { LogdirStatus } from '../protocol/changes';
import type { Failure } from '../sources/source';
import { totalBytesOf } from './file-rows';
import type { Logdir } from './ingest/logdir';
import type { Load } from './load';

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
