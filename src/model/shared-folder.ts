import { openerOf } from './file-names';
import { listAt } from './multimap';
import type { RunPart } from './run';
import { durationOf, LAUNCH_SECONDS, secondsBetweenStarts } from './together';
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
  setsOf,
  type Share,
  uniqueNames,
  type Writer,
  writerPerLog,
  wroteSideBySide,
} from './writers';

// Where every rank of a job is given the same logdir, its folder holds
//
//   events.out.tfevents.1760000000.box.200.0   loss at steps 0 to 199, from 10:00 to 10:05
//   events.out.tfevents.1760000000.box.201.0   the same
//   events.out.tfevents.1760003600.box.417.0   loss at steps 150 to 399, from 11:00 to 11:06
//   events.out.tfevents.1760003600.box.418.0   the same
//
// These are two launches of two writers. They become the ranks `box.200` and `box.201` of the job `box.*`, each with
// two files. Files that were written one after another, or that log different things, stay one run.

/** For each rank, its writers from launch to launch. */
type Ranks = Writer[][];

/** A long job's writers may open their logs this share of its time apart. */
const LATE_SHARE = 0.1;

/** Whether these files of one folder could be more than one run. */
export function haveSeveralWriters(paths: readonly string[]): boolean {
  return paths.length > 1 && new Set(paths.map((path) => openerOf(path).process)).size > 1;
}

/** Tells apart the processes that wrote one folder at once. Undefined if none did. */
export function splitSharedFolder(parts: readonly RunPart[]): Share[] | undefined {
  if (!haveSeveralWriters(parts.map(({ file }) => file.path))) return undefined;
  const writers = writersOf(parts);
  const sets = setsOf(writers.filter(hasCurves), wroteSideBySide);
  if (sets.every((set) => set.length === 1)) return undefined;

  const silent = new Set(writers.filter((writer) => writer.hasPid && !hasCurves(writer)));
  const jobs: Ranks[] = [];
  const strangers: Writer[] = [];
  for (const set of sets) {
    if (set.length === 1) {
      rankTakenOverBy(set[0], jobs)?.push(set[0]);
      continue;
    }
    const launch = launchIn(set);
    const isLaunched = new Set(launch);
    strangers.push(...set.filter((writer) => !isLaunched.has(writer)));
    if (launch.length === 0) continue;
    const ranks = [...launch, ...takeSilent(silent, launch)].sort(byProcess);
    const restarted = jobs.findLast((job) => isRestartOf(ranks, job));
    if (restarted) ranks.forEach((writer, rank) => restarted[rank].push(writer));
    else jobs.push(ranks.map((writer) => [writer]));
  }

  const unique = uniqueNames();
  const shares = jobs.flatMap((ranks): Share[] => {
    const job = unique(jobNameOf(ranks.map(([first]) => first)));
    return ranks.map((own, rank) => ({ name: unique(own[0].process), parts: partsOf(own), rank, job }));
  });
  for (const { process, parts } of strangers.sort(byProcess)) shares.push({ name: unique(process), parts });
  const taken = new Set(shares.flatMap((share) => share.parts));
  const rest = parts.filter((part) => !taken.has(part));
  return rest.length > 0 ? [...shares, { name: '', parts: rest }] : shares;
}

/** Leaves out the files whose names do not say who wrote them. */
function writersOf(parts: readonly RunPart[]): Writer[] {
  const byProcessName = new Map<string, Writer[]>();
  const files = writerPerLog(parts).filter((file) => file.host !== '' && durationOf(file) >= 0);
  // Without a process id, only its host ties a file of `add_scalars` to its writer.
  const isAddScalarsFile = (file: Writer): boolean => !file.hasPid && file.parts[0].mainTag !== undefined;
  const writers: Writer[] = [];
  for (const file of files.filter((each) => !isAddScalarsFile(each)).sort(byStart)) {
    const last = byProcessName.get(file.process)?.at(-1);
    // A container gives its processes the same ids at every launch.
    const isNew = !last || (file.firstWallTime > last.lastWallTime && [...file.tags].some((tag) => last.tags.has(tag)));
    const known = isNew ? writers.findLast((writer) => isCopy(writer, file)) : last;
    if (known) joinWriter(known, file);
    else for (const list of [writers, listAt(byProcessName, file.process)]) list.push(file);
  }
  for (const file of files.filter(isAddScalarsFile)) {
    const open = writers.filter(({ host, firstWallTime }) => host === file.host && firstWallTime <= file.firstWallTime);
    const [owner, other] = open.length > 1 ? open.filter((one) => one.lastWallTime >= file.firstWallTime) : open;
    if (owner && !other) joinWriter(owner, file);
  }
  return writers;
}

/** Those that were started as one job. Someone else's run in the same folder is told apart, but is no rank. */
function launchIn([leader, ...others]: Writer[]): Writer[] {
  const patience = Math.max(LAUNCH_SECONDS, LATE_SHARE * durationOf(leader));
  const launch = others.filter(
    (writer) => secondsBetweenStarts(leader, writer) <= patience && !differInHparams(leader, writer),
  );
  return launch.length > 0 ? [leader, ...launch] : [];
}

/** Takes the ranks that opened a log with the launch and wrote no curve. If half or more did, the job logs that way. */
function takeSilent(silent: Set<Writer>, launch: Writer[]): Writer[] {
  const own = [...silent].filter((writer) => launch.some((one) => openedAtOnce(one, writer)));
  if (own.length >= launch.length) return [];
  for (const writer of own) silent.delete(writer);
  return own;
}

/** Whether a launch has as many writers as the job, ran at another time, and logs the same things. */
function isRestartOf(launch: Writer[], job: Ranks): boolean {
  const isLater = (writer: Writer, rank: number): boolean => job[rank].every((old) => !wroteSideBySide(old, writer));
  const logsTheSame = ({ tags }: Writer, rank: number): boolean => [...tags].some((tag) => job[rank][0].tags.has(tag));
  return launch.length === job.length && launch.every(isLater) && launch.some(logsTheSame);
}

/** A worker that is started again by itself goes on as the one rank that had stopped. */
function rankTakenOverBy(writer: Writer, jobs: Ranks[]): Writer[] | undefined {
  const stopped = jobs.at(-1)?.filter((own) => own.every(({ lastWallTime }) => lastWallTime <= writer.firstWallTime));
  const isOnly = stopped?.length === 1 && [...writer.tags].some((tag) => stopped[0][0].tags.has(tag));
  return isOnly ? stopped[0] : undefined;
}
