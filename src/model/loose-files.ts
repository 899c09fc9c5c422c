import { rankOfFile } from './file-names';
import { groupBy } from './multimap';
import type { RunPart } from './run';
import { durationOf, LAUNCH_SECONDS, ranBeside, secondsBetweenStarts } from './together';
import {
  byProcess,
  byStart,
  differInHparams,
  hasCurves,
  isCopy,
  jobNameOf,
  joinWriter,
  openedAtOnce,
  partsOf,
  resumes,
  setsOf,
  type Share,
  uniqueNames,
  type Writer,
  writerPerLog,
  wroteSideBySide,
} from './writers';

// Sorts event files that were dropped without their folders into runs and jobs. Files in one folder are taken for one
// run unless something speaks against it. Loose files are kept apart unless something joins them: they were launched at
// one time, or one takes up the steps of another.

/** By rank, or by place in their launch: the writers of one job. A plain run is a job of one. */
type JobWriters = Map<number, Writer[]>;

const SAME_END_SECONDS = 60;

/** `isCertain` is false where only the folders could name the runs, or confirm them. */
export function sortLooseFiles(parts: readonly RunPart[]): { shares: Share[]; isCertain: boolean } {
  const byKind = groupBy(writersOf(parts), (writer) => rankOf(writer) !== undefined);
  const { ranks, strays } = withoutClashes(byKind.get(true) ?? []);
  const launches = setsOf(ranks, areOfOneLaunch).flatMap(withEachRankOnce);
  const rankJobs = jobsOf(launches.map((launch) => new Map(launch.map((one) => [rankOf(one) ?? 0, one]))));
  const otherJobs = jobsOf(
    setsOf(byKind.get(false) ?? [], wroteSideBySide)
      .flatMap((set) => (areRanks(set) ? [set] : set.map((writer) => [writer])))
      .map((launch) => new Map(launch.sort(byProcess).entries())),
  );

  const unique = uniqueNames();
  const others = [...otherJobs.flatMap((job) => [...job.values()].map(([first]) => first)), ...strays];
  const ofProcess = groupBy(others, ({ process }) => process);
  const nameOf = ({ process, label }: Writer): string => unique(ofProcess.get(process)?.length === 1 ? process : label);
  const shares: Share[] = [
    ...rankJobs.flatMap((job, index) =>
      [...job].map(([rank, own]) => {
        const name = `${rankJobs.length > 1 ? `job_${index + 1}/` : ''}rank_${rank}`;
        return { name, parts: partsOf(own), rank };
      }),
    ),
    ...otherJobs.flatMap((job) => {
      const name = job.size > 1 ? unique(jobNameOf([...job.values()].map(([first]) => first))) : undefined;
      return [...job].map(([rank, own]) => ({
        name: nameOf(own[0]),
        parts: partsOf(own),
        ...(name !== undefined && { rank, job: name }),
      }));
    }),
    ...strays.map((writer) => ({ name: nameOf(writer), parts: writer.parts })),
  ];
  if (shares.length === 1) return { shares: [{ ...shares[0], name: '' }], isCertain: true };
  return { shares, isCertain: rankJobs.length <= 1 && others.length === 0 };
}

const rankOf = ({ parts }: Writer): number | undefined => rankOfFile(parts[0].file.path);

/**
 * One writer for each log with curves. A copy joins its original, and a file without curves the nearest of its process.
 */
function writersOf(parts: readonly RunPart[]): Writer[] {
  const files = groupBy(writerPerLog(parts).sort(byStart), hasCurves);
  const writers: Writer[] = [];
  for (const file of files.get(true) ?? []) {
    const original = writers.findLast((writer) => isCopy(writer, file));
    if (original) joinWriter(original, file);
    else writers.push(file);
  }
  for (const file of files.get(false) ?? []) {
    const at = file.firstWallTime;
    const gapTo = ({ firstWallTime, lastWallTime }: Writer): number =>
      Math.max(0, firstWallTime - at, at - lastWallTime);
    const ofRank = writers.filter((writer) => rankOf(writer) === rankOf(file));
    const repeatsTagOf = ({ tags }: Writer): boolean =>
      !file.parts[0].file.contents.isTrial && [...file.tags].some((tag) => tags.has(tag));
    const own = ofRank
      .filter(({ process, host }) => (file.hasPid ? process === file.process : host === file.host))
      .filter((writer) => !repeatsTagOf(writer));
    // A file that is blank joins any writer, since it would make an empty run.
    const isBlank = rankOf(file) === undefined && file.tags.size + file.parts[0].file.contents.items.size === 0;
    const near = (own.length === 0 && isBlank ? ofRank : own).sort((a, b) => gapTo(a) - gapTo(b) || 0);
    // Final metrics come after their training, and just before the next trial's.
    const nearest = (file.tags.size > 0 && near.find(({ firstWallTime }) => firstWallTime <= at)) || near[0];
    if (nearest) joinWriter(nearest, file);
    else writers.push(file);
  }
  return writers;
}

/**
 * Joins the files that a rank wrote at one time. If several have the same tags, as those of `add_scalars` do, only
 * their folders told them apart, and they are returned as strays.
 */
function withoutClashes(files: Writer[]): { ranks: Writer[]; strays: Writer[] } {
  const [ranks, strays]: Writer[][] = [[], []];
  for (const own of groupBy(files, (file) => `${file.process} ${rankOf(file)}`).values()) {
    const sets = setsOf(own, wroteSideBySide);
    strays.push(...sets.filter((set) => set.length > 1).flat());
    const lone = sets.filter((set) => set.length === 1).flat();
    for (const [first, ...rest] of setsOf(lone, ranBeside)) {
      for (const file of rest) joinWriter(first, file);
      ranks.push(first);
    }
  }
  return { ranks, strays };
}

/** A file that is yet to be read goes with the first launch, so that a job does not fall apart during its load. */
function areOfOneLaunch(leader: Writer, other: Writer): boolean {
  if (durationOf(other) < 0 || (!hasCurves(other) && openedAtOnce(leader, other))) return true;
  if (secondsBetweenStarts(leader, other) > LAUNCH_SECONDS || differInHparams(leader, other)) return false;
  return ranBeside(leader, other) || (leader.hasPid && leader.process === other.process);
}

/** Where a rank comes twice, several jobs ran at once. Their starts may tell them apart, or their hosts, or nothing. */
function withEachRankOnce(set: Writer[]): Writer[][] {
  const isOneJob = (writers: Writer[]): boolean => new Set(writers.map(rankOf)).size === writers.length;
  if (isOneJob(set)) return [set];
  const inTurn: Writer[][] = [];
  for (const writer of set.sort(byStart)) {
    const last = inTurn.at(-1);
    if (last?.every((other) => rankOf(other) !== rankOf(writer))) last.push(writer);
    else inTurn.push([writer]);
  }
  const spreadOf = (launch: Writer[]): number => secondsBetweenStarts(launch[0], launch[launch.length - 1]);
  const standsApart = (launch: Writer[], index: number): boolean =>
    secondsBetweenStarts(inTurn[index].at(-1) as Writer, launch[0]) >
    1 + 2 * Math.max(spreadOf(inTurn[index]), spreadOf(launch));
  if (inTurn.slice(1).every(standsApart)) return inTurn;
  const byHost = [...groupBy(set, ({ host }) => host).values()];
  return byHost.every(isOneJob) ? byHost : set.map((writer) => [writer]);
}

/**
 * Ranks are processes that began at once, and mostly ended at once. Seeds that run side by side each take their time.
 */
function areRanks(set: Writer[]): boolean {
  // Without process ids, two files of one host are most often one program's `train` and `eval`.
  const idOf = ({ hasPid, process, host }: Writer): string => (hasPid || set.length > 2 ? process : host);
  const areProcesses = set.every(({ host }) => host !== '') && new Set(set.map(idOf)).size === set.length;
  const end = set.map(({ lastWallTime }) => lastWallTime).sort((a, b) => a - b)[set.length >> 1];
  const ending = set.filter(({ lastWallTime }) => Math.abs(lastWallTime - end) <= SAME_END_SECONDS);
  return areProcesses && 2 * ending.length > set.length && set.every((writer) => areOfOneLaunch(set[0], writer));
}

/** A launch that resumes exactly one earlier job joins it. */
function jobsOf(launches: Map<number, Writer>[]): JobWriters[] {
  const jobs: JobWriters[] = [];
  for (const launch of launches) {
    const fits = (job: JobWriters): boolean =>
      job.size === launch.size || [...launch.values()].every((one) => rankOf(one) !== undefined);
    const isResumed = (job: JobWriters): boolean =>
      [...launch].some(([rank, writer]) => job.has(rank) && resumes(writer, job.get(rank)?.at(-1) as Writer));
    const resumed = jobs.filter((job) => fits(job) && isResumed(job));
    const job: JobWriters = resumed.length === 1 ? resumed[0] : new Map();
    if (job.size === 0) jobs.push(job);
    for (const [rank, writer] of launch) job.set(rank, [...(job.get(rank) ?? []), writer]);
  }
  return jobs;
}
