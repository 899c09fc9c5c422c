import { type Lane, laneOf } from '../../analysis/profile/lane';
import { sumOf } from '../../analysis/profile/summary';
import { tableOf, type TableRow } from '../../analysis/profile/tables';
import { type ProfileJob, profileJobsOf } from '../../model/profile-jobs';
import type {
  Agreement,
  OnceRead,
  ProfileArgs,
  ProfileOverview,
  ProfileSide,
  TraceProgress,
} from '../../protocol/profiles';
import { refuse } from '../../protocol/requests';
import { pause } from '../../sources/http/patience';
import type { OpenArtifact } from '../artifact-bytes';
import type { Dataset } from '../dataset';
import type { Engine } from '../engine';
import { unlessAborted } from '../slices';
import { cycleBlaming, cycleIn, entryOf, type JobProfile, jobProfileOf, overviewOf } from './job-profile';
import { type Reading, TraceStore } from './trace-store';

/** How long a reply waits for traces, which sets the pace of its client's progress. */
const HOLD_MS = 400;
/** Up to so many stored bytes, traces are read unasked, to see whether they bear out a finding. */
const UNASKED_BYTES = 2e7;

export function progressOf(readings: readonly Reading[]): TraceProgress {
  const filesDone = readings.filter(({ result }) => result).length;
  return { files: readings.length, filesDone, bytesRead: sumOf(readings, ({ bytesRead }) => bytesRead) };
}

/** Answers all that is asked of an engine's traces. */
export class Profiles {
  private readonly store: TraceStore;
  private readonly jobs = new WeakMap<Dataset, ProfileJob[]>();
  /** By a job's first reading. */
  private readonly judged = new WeakMap<Reading, { id: string; readings: Reading[]; profile: JobProfile }>();

  constructor(engine: Engine, { hasTimeline }: { hasTimeline: boolean }) {
    this.store = new TraceStore(engine, hasTimeline);
  }

  jobsIn(dataset: Dataset): ProfileJob[] {
    if (!this.jobs.has(dataset)) this.jobs.set(dataset, profileJobsOf(dataset.catalog));
    return this.jobs.get(dataset) ?? [];
  }

  /** For a command, which waits for all. `onStart` gets the readings to show their progress. */
  async whole(dataset: Dataset, job: ProfileJob, onStart?: (readings: Reading[]) => void): Promise<JobProfile> {
    const readings = filesOf(dataset, job).map((file) => this.store.reading(file));
    onStart?.(readings);
    await Promise.all(readings.map(({ done }) => done));
    return this.judge(dataset, job, readings);
  }

  /** Writes the summaries of the chosen traces to the index that is being made, and gives their count. */
  async index(dataset: Dataset, isChosen: (file: OpenArtifact, at: number) => boolean): Promise<number> {
    const files = [...dataset.artifacts.values()].filter(({ artifact }) => artifact.role === 'trace').filter(isChosen);
    const readings = files.map((file) => this.store.reading(file));
    await Promise.all(readings.map(({ done }) => done));
    if (files.length > 0) await this.store.save(files[0].logdir);
    return readings.filter(({ result }) => result?.summary).length;
  }

  async overview(
    dataset: Dataset,
    args: ProfileArgs<'profile'>,
    signal: AbortSignal,
  ): Promise<OnceRead<ProfileOverview>> {
    const { value, progress } = await this.soon(dataset, args.job, signal, args.retries);
    return value ? { value: overviewOf(value, args.cycle, args.step) } : { progress };
  }

  async table(
    dataset: Dataset,
    { kind, of, against }: ProfileArgs<'profileTable'>,
    signal: AbortSignal,
  ): Promise<OnceRead<TableRow[]>> {
    const sides = [];
    for (const side of against ? [of, against] : [of]) {
      const { value, progress } = await this.soon(dataset, side.job, signal);
      if (!value) return { progress };
      sides.push(tracesOf(value, side));
    }
    return { value: tableOf(kind, sides[0], sides[1]) };
  }

  async lane(
    dataset: Dataset,
    { trace, zeroUs, range, widthPx, isOpen }: ProfileArgs<'profileLane'>,
    signal: AbortSignal,
  ): Promise<Lane> {
    const file = dataset.artifacts.get(trace);
    if (file?.artifact.role !== 'trace') refuse('failed', 'That trace is no longer in the logdir.');
    return laneOf(await unlessAborted(this.store.rowsOf(file), signal), zeroUs, range, widthPx, isOpen);
  }

  /** The cycle in which a run's traces blame the same ranks as a finding. Null also if too much would have to be read. */
  async agreement(dataset: Dataset, { run, ranks }: ProfileArgs<'profileAgrees'>): Promise<Agreement | null> {
    for (const job of this.jobsIn(dataset).filter(({ runs }) => runs.includes(run))) {
      const files = filesOf(dataset, job);
      const areAtHand = await Promise.all(files.map((file) => this.store.isSummarised(file)));
      const unread = job.traces.filter((_, at) => !areAtHand[at]);
      if (sumOf(unread, ({ bytes }) => bytes || UNASKED_BYTES / 16) > UNASKED_BYTES) continue;
      const cycle = cycleBlaming(await this.whole(dataset, job), ranks);
      if (cycle) return { ...entryOf(cycle), job: job.id };
    }
    return null;
  }

  /** The job's profile if its traces are read within `HOLD_MS`, and otherwise how far they are. */
  private async soon(
    dataset: Dataset,
    id: string,
    signal: AbortSignal,
    retries = false,
  ): Promise<OnceRead<JobProfile>> {
    const job =
      this.jobsIn(dataset).find((each) => each.id === id) ?? refuse('failed', 'Those traces are no longer open.');
    const readings = filesOf(dataset, job).map((file) => this.store.reading(file, { mayLeave: true, retries }));
    const isRead = (): boolean => readings.every(({ result }) => result);
    if (!isRead()) await Promise.race([Promise.all(readings.map(({ done }) => done)), pause(HOLD_MS, signal)]);
    return isRead() ? { value: await this.judge(dataset, job, readings) } : { progress: progressOf(readings) };
  }

  private async judge(dataset: Dataset, job: ProfileJob, readings: Reading[]): Promise<JobProfile> {
    const known = this.judged.get(readings[0]);
    const isSame =
      known?.readings.length === readings.length && known.readings.every((each, at) => each === readings[at]);
    if (isSame && known.id === job.id) return known.profile;
    const profile = jobProfileOf(
      readings.flatMap(({ result }, at) =>
        result ? [{ id: job.traces[at].id, path: job.traces[at].path, ...result }] : [],
      ),
    );
    this.judged.set(readings[0], { id: job.id, readings, profile });
    await this.store.save(filesOf(dataset, job)[0].logdir);
    return profile;
  }
}

function filesOf(dataset: Dataset, { traces }: ProfileJob): OpenArtifact[] {
  return traces.flatMap(({ id }) => dataset.artifacts.get(id) ?? []);
}

function tracesOf(profile: JobProfile, { cycle, rank }: ProfileSide): JobProfile['cycles'][number]['traces'] {
  const traces = cycleIn(profile, cycle)?.traces.filter((trace) => trace.rank === (rank ?? trace.rank)) ?? [];
  return traces.length > 0
    ? traces
    : refuse(
        'failed',
        `There is no trace of ${rank === undefined ? 'that job' : `rank ${rank} in that cycle`}. Choose another.`,
      );
}
