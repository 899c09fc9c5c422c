import type { JobStatus } from '../../analysis/jobs/status';
import type { Catalog } from '../../model/catalog';
import type { Changes, ChangesQuery, Cursor } from '../../protocol/changes';
import type { Collection } from '../collection';
import type { FindingsWatch } from '../findings/watch';
import { fingerprintOf } from '../fingerprint';
import type { Load } from '../load';
import { unlessAborted } from '../slices';
import { hasWitnesses, witnessesOf } from './witnesses';

// Answers a client's poll. The client sends back the cursor of its last reply, which has a fingerprint of each part
// that it holds, and gets only the parts that differ. A reply is held back for a moment, so that one poll usually
// brings all that is new, and it says when to poll next.

/** How long a reply waits during a load, which sets the pace of the progress bar. */
const PROGRESS_MS = 200;
/** How long a reply waits for a look at the logs and for findings. */
const LONGEST_HOLD_MS = 2000;
/** A timer on the client may fire a moment before the engine's clock agrees. */
const EARLY_MS = 50;

interface PollContext {
  collection: Collection;
  findings: FindingsWatch;
  /** Called at each change of runs or tags, which may be once a file, and at the end of a load. */
  shapeListeners: Set<() => void>;
}

/** Looks at the logs where that is due, and says what differs from the client's cursor. */
export async function changesSince(
  query: ChangesQuery,
  context: PollContext,
  signal: AbortSignal,
): Promise<Omit<Changes, 'epoch'>> {
  const { collection, findings } = context;
  const { cursor, isLive, isPageHidden, looksAt } = query;
  const loads = collection.members.map(({ load }) => load);
  const startMs = performance.now();
  const wantedMs = looksAt === 'all' ? startMs : Math.min(startMs, cursor?.wantedMs ?? 0);
  const isBehind = ({ follower }: Load): boolean => follower.canLook && follower.readUpToMs < wantedMs;
  const isUnread = (load: Load): boolean => load.logdir.isLoading || isBehind(load);
  const isLoading = (): boolean => loads.some(isUnread);
  const until = (event: Promise<unknown> | undefined, ms: number): Promise<void> =>
    firstOf(event, startMs + ms - performance.now(), signal);

  const looks = loads.flatMap((load) => {
    const { logdir, follower } = load;
    const isOutOfTurn = isBehind(load) || (looksAt === 'followed' && follower.isFollowed(isLive));
    const isDue = isOutOfTurn || (follower.isFollowed(isLive) && follower.waitMs(isPageHidden) <= EARLY_MS);
    return isDue && !logdir.isLoading ? [follower.look(isOutOfTurn)] : [];
  });
  let isLooking = looks.length > 0;
  const looked = Promise.all(looks).then(() => void (isLooking = false));

  if (isLoading()) {
    // The first data and the end are told at once, and the rest at the pace of the progress bar.
    const hasFirstData = (): boolean =>
      !query.skipsData && cursor?.revision !== collection.revision && hasSeries(loads);
    let wake = (): void => {};
    const onShape = (): void => void ((hasFirstData() || !loads.some(({ logdir }) => logdir.isLoading)) && wake());
    context.shapeListeners.add(onShape);
    try {
      while (isLoading() && !hasFirstData() && performance.now() - startMs < PROGRESS_MS - 1) {
        const woken = new Promise<void>((resolve) => (wake = resolve));
        await until(isLooking ? Promise.race([looked, woken]) : woken, PROGRESS_MS);
      }
    } finally {
      context.shapeListeners.delete(onShape);
    }
  } else if (cursor?.isLoading === false) {
    await until(looked, LONGEST_HOLD_MS);
    if (!isLoading()) await until(findings.update(), LONGEST_HOLD_MS);
  }
  // A client that waited for a load gets its end first, and the findings with its next poll. If it has been skipping
  // data, it now has every chart to draw, and the search waits for that poll too.
  if (!isLoading() && !(cursor?.isLoading && query.skipsData)) void findings.update();

  const next: Cursor = {
    revision: cursor?.revision ?? -1,
    stamps: { ...cursor?.stamps },
    wantedMs,
    isLoading: isLoading(),
  };
  const logdirs = collection.status(isLive).map((status, at) => ({ ...status, isLoading: isUnread(loads[at]) }));
  const changes: Omit<Changes, 'epoch'> = { cursor: next, logdirs, witnesses: collection.members.flatMap(witnessesOf) };
  if (!next.isLoading || !query.skipsData) {
    next.revision = collection.revision;
    changes.catalog = changedParts(collection.dataset.catalog, next.stamps);
  }
  if (!next.isLoading && findings.stamp !== next.stamps.findings)
    [changes.findings, next.stamps.findings] = [findings.findings, findings.stamp];
  if (!next.isLoading) Object.assign(changes, changedJobs(findings.jobs(), next.stamps));
  if (!next.isLoading && query.witnesses)
    changes.hasWitnesses = await hasWitnesses(collection.members, query.witnesses);

  const followed = loads.filter(({ follower }) => follower.isFollowed(isLive));
  const waits =
    followed.length > 0 || findings.isBehind
      ? [findings.waitMs, ...followed.map(({ follower }) => follower.waitMs(isPageHidden))]
      : [];
  if (next.isLoading || isLooking || findings.isSearching) changes.nextPollMs = 0;
  else if (waits.length > 0) changes.nextPollMs = Math.max(0, Math.min(...waits));
  return changes;
}

/** Updates `known`. */
function changedJobs(jobs: JobStatus[] | null, known: Cursor['stamps']): Pick<Changes, 'jobs' | 'runningJobs'> {
  const runningJobs = jobs?.filter(({ state }) => state === 'running') ?? [];
  const before = { ...known };
  known.jobs = fingerprintOf(jobs && jobs.map((job) => (job.state === 'running' ? job.id : job)));
  known.runningJobs = fingerprintOf(runningJobs);
  if (known.jobs !== before.jobs) return { jobs };
  return known.runningJobs === before.runningJobs ? {} : { runningJobs };
}

function hasSeries(loads: readonly Load[]): boolean {
  return loads.some(({ logdir }) => logdir.seriesCount > 0);
}

/** Waits for `event` or the timeout. Throws the signal's reason if it aborts first. */
async function firstOf(event: Promise<unknown> | undefined, timeoutMs: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, Math.max(0, timeoutMs))));
  await unlessAborted(Promise.race([event, timeout]), signal).finally(() => clearTimeout(timer));
}

const catalogStamps = new WeakMap<Catalog, [part: keyof Catalog, stamp: number][]>();

/** Most of a rebuilt catalog is as before, and each new part renders whatever shows it again. Updates `known`. */
function changedParts(catalog: Catalog, known: Cursor['stamps']): Partial<Catalog> | undefined {
  const stamps =
    catalogStamps.get(catalog) ??
    Object.entries(catalog).map(([part, value]): [keyof Catalog, number] => [
      part as keyof Catalog,
      fingerprintOf(value),
    ]);
  catalogStamps.set(catalog, stamps);
  const changed = stamps.filter(([part, stamp]) => known[part] !== stamp);
  Object.assign(known, Object.fromEntries(changed));
  return changed.length > 0 ? Object.fromEntries(changed.map(([part]) => [part, catalog[part]])) : undefined;
}
