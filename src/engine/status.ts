import { formatBytes } from '../format/bytes';
import { isDamage } from '../format/records/problems';
import { compareNatural } from '../model/natural-order';
import type { FileRow, LogdirStatus } from '../protocol/changes';
import { type Artifact, filesOfEmbedding } from '../sources/artifacts/artifact';
import { isProjectorConfig } from '../sources/event-files';
import type { Failure } from '../sources/source';
import type { Load } from './engine';
import type { LogFile } from './ingest/log-file';
import { type Logdir, sizeOf } from './ingest/logdir';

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
    totals.bytes += bytesIn(file);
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

function bytesIn(file: LogFile): number {
  return file.state === 'read' ? file.bytesRead : Math.max(file.bytesRead, sizeOf(file.entry));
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

export function fileRowsOf({ files, listing }: Logdir, logdirKey: string, name: string): FileRow[] {
  const blank = { logdir: name, logdirKey, bytes: 0, records: 0, problems: [], present: [] };
  return [
    ...[...files.values()].map((file): FileRow => {
      const { path, state, problems, failure, contents } = file;
      const present = [...contents.present].map(([what, bytes]) => ({ what, bytes }));
      if (contents.hasUnclassified) present.push({ what: 'tensors of no known kind', bytes: 0 });
      if (path.endsWith('.profile-empty')) present.push({ what: 'profile', bytes: 0 });
      return { ...blank, path, state, problems, failure, bytes: bytesIn(file), records: contents.records, present };
    }),
    ...listing.failures.map(({ path, failure }): FileRow => ({ ...blank, path, state: 'failed', failure })),
    ...(listing.artifacts ?? []).map((artifact) => ({ ...blank, ...rowOf(artifact) })),
  ].sort((a, b) => compareNatural(a.path, b.path));
}

const ONLY_CHECKPOINT =
  'It names only a checkpoint, which is not read. Export a tensor from that with numpy.savetxt, and name the file in an entry’s tensor_path.';
const HOLDINGS = {
  trace: 'A profiler’s trace, read when it is shown.',
  projector: 'It lists embeddings.',
  projected: 'Part of an embedding, read when that is shown.',
};

function rowOf(artifact: Artifact): Pick<FileRow, 'path' | 'bytes' | 'state' | 'present' | 'notes'> {
  const { path, role, problem, embeddings = [] } = artifact;
  const row = { path, bytes: sizeOf(artifact), state: 'listed' } as const;
  if (role === 'undrawn')
    return { ...row, present: [{ what: isProjectorConfig(path) ? 'embeddings' : 'profile', bytes: 0 }] };
  const lacks = embeddings.flatMap(filesOfEmbedding).flatMap((file) => file.problem ?? []);
  return {
    ...row,
    present: [],
    notes: [
      problem ?? (artifact.checkpoint && embeddings.length === 0 ? ONLY_CHECKPOINT : HOLDINGS[role]),
      ...lacks.slice(0, 1),
    ],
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
