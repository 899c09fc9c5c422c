import * as v from 'valibot';
import type { Finding } from '../analysis/findings/finding';
import type { JobStatus } from '../analysis/jobs/status';
import { formatBytes } from '../format/bytes';
import type { ReadProblem } from '../format/records/problems';
import type { Catalog } from '../model/catalog';
import type { Grouping } from '../model/grouping';
import type { Failure } from '../sources/source';

// The poll. A page sends a `ChangesQuery` with the cursor of its last reply, and gets whatever has changed since.

export interface LogdirStatus {
  key: string;
  name: string;
  isLoading: boolean;
  wasCancelled: boolean;
  failure?: Failure;
  choices?: { dir: string; bytes: number }[];
  canFollow: boolean;
  isFollowing: boolean;
  syncedAtMs?: number;
  files: number;
  /** Files of profiles and embeddings, which a load lists and does not read. */
  artifacts: number;
  filesDone: number;
  /** Files with damage, files that could not be read, and parts that could not be listed. */
  troubledFiles: number;
  /** Files that were deleted or renamed, whose points are kept. */
  goneFiles: number;
  /** The first of the files that could not be read or listed. */
  firstFailed?: { path: string; failure: Failure };
  bytes: number;
  bytesRead: number;
  scalarPoints: number;
  /** What was passed over in a cache or an index, in sentences. */
  notices: string[];
  /** Files that were taken from an index, and how many of them were not asked whether they have changed. */
  indexed?: { files: number; unchecked: number };
}

export interface FileRow {
  logdir: string;
  logdirKey: string;
  path: string;
  bytes: number;
  records: number;
  state: 'reading' | 'read' | 'cancelled' | 'failed' | 'gone' | 'listed';
  problems: ReadProblem[];
  failure?: Failure;
  present: Present[];
  /** Set on an artifact: what to tell the user about it. */
  notes?: string[];
}

/** Data that is there but is not drawn. */
export interface Present {
  /** A plugin's name, or why a value could not be read. */
  what: string;
  /** 0 where it has no size apart from its file's. */
  bytes: number;
}

export const describePresent = ({ what, bytes }: Present): string =>
  bytes > 0 ? `${what} (${formatBytes(bytes)})` : what;

export interface RunFinding extends Finding {
  /** The id of its group, or of its run where that is in none. */
  groupId: string;
  /** The ids of the blamed runs. */
  runs: string[];
}

/**
 * A sample of what an engine had read. After a server restarts, the page sends its samples back: if the new engine has
 * them too, it serves the same logs, and the page keeps what it shows.
 */
export interface Witness {
  logdirKey: string;
  path: string;
  firstWallTime: number;
  /** Absent where the file has no scalars. The value is text, since JSON has no NaN. */
  point?: { tag: string; index: number; value: string };
}

/** What a client has been told. It comes back with each poll, so that the engine need remember no client. */
export interface Cursor {
  revision: number;
  /** A checksum of each part of the catalog, and of the findings and the jobs. */
  stamps: Partial<Record<keyof Catalog | 'findings' | 'jobs' | 'runningJobs', number>>;
  /** On the engine's clock: a logdir counts as loading until it has been read up to this time. */
  wantedMs: number;
  isLoading: boolean;
}

export const groupingSchema = v.variant('by', [
  v.object({ by: v.literal('auto') }),
  v.object({ by: v.literal('variants') }),
  v.object({ by: v.literal('ranks') }),
  v.object({ by: v.literal('none') }),
  v.object({ by: v.literal('folder') }),
  v.object({ by: v.literal('pattern'), pattern: v.string() }),
  v.object({
    by: v.literal('hparam'),
    name: v.string(),
    others: v.optional(v.pipe(v.array(v.string()), v.maxLength(100))),
  }),
]);

export interface ChangesQuery {
  cursor?: Cursor;
  grouping: Grouping;
  /** Whether to follow running jobs; absent leaves it to each logdir's age. */
  isLive?: boolean;
  isPageHidden: boolean;
  /** Looks at the logs now: `followed` ones out of turn, or `all`, as for a page that has just opened. */
  looksAt?: 'followed' | 'all';
  /** During a load, the next reply brings only the status. */
  skipsData?: boolean;
  /** From an earlier engine, to be answered in `hasWitnesses`. */
  witnesses?: Witness[];
}

/** What differs from the cursor. The reply waits a moment if there is about to be more to tell. */
export interface Changes {
  /** Tells one engine's lifetime from another's. */
  epoch: string;
  cursor: Cursor;
  logdirs: LogdirStatus[];
  catalog?: Partial<Catalog>;
  /** Null where there are none to be had yet, or a load was cut short. */
  findings?: RunFinding[] | null;
  /** Null whenever the findings are null. `jobsIn(catalog)` has the runs of each job. */
  jobs?: JobStatus[] | null;
  /** In place of `jobs`, where only these have changed, so that a large sweep does not travel with each poll. */
  runningJobs?: JobStatus[];
  /** When to ask again; absent if nothing will change by itself. */
  nextPollMs?: number;
  witnesses: Witness[];
  hasWitnesses?: boolean;
}

/** The jobs that a client has after a poll. The same array if none has changed. */
export function jobsAfter(known: JobStatus[] | undefined, { jobs, runningJobs }: Changes): JobStatus[] | undefined {
  if (!runningJobs) return jobs === undefined ? known : (jobs ?? undefined);
  const byId = new Map(runningJobs.map((job) => [job.id, job]));
  return known?.map((job) => byId.get(job.id) ?? job);
}
