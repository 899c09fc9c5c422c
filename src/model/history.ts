import { totalCountOf } from '../segments/pieces';
import { type Sitting, sittingsOf, type WrittenSeries } from './attempt-order';
import type { FileContents } from './file-contents';
import { areEntriesInOrder, type InnerRestart, logsOf, openingMarkerOf, pointsIn, restartsIn } from './inner-restarts';
import { type EventFile, rawTagOf, type Run, tagsOf } from './run';
import { type Reach, reachOf, type Sequel, sequelOf, spacingIn } from './step-counters';
import { ownAxesOf } from './twin-tags';

// A run's history is its attempts in order, and what each did to the points before it. It is decided here, once per
// run and from the files' summaries. `line.ts` applies it to a tag, for every chart, table, export and finding.
//
//   attempt   loss          val               evidence                    so
//   1         0 ... 999     0 300 600 900
//   2         500 ... 579                     a marker at 500             loss from 500, and val at 600 and 900, are replaced
//   3         0, 580 ...    600               loss goes on from its end   nothing is; the point at 0 is a stray
//   4         0 ... 99      0                 every tag begins anew       1 to 3 are an earlier line, and 4 stands alone
//
// Without a marker the tags vote, each with the weight of its points. A tag that goes its own way, as a counter of
// samples or of the process's own calls does, is judged by the same rule on its own evidence.

export interface Restart {
  /** Only a marker is certain. */
  kind: 'marker' | 'resume' | 'start-over';
  step: number;
  /** A tag that had gone beyond this counts something other than the job's steps. */
  bound: number;
  /** A file that was still written after this wall time is another process's, such as an evaluator's. */
  time: number;
}

export interface Attempt {
  files: readonly EventFile[];
  /** In wall time, by its own clock. */
  start: number;
  end: number;
  /** Set if it began inside the files of the attempt before. */
  split?: InnerRestart;
  /** Absent where it took back nothing. */
  restart?: Restart;
  /** How long the attempts before it ran. */
  secondsBefore: number;
}

export interface Progress {
  /** NaN where the log does not tell. */
  lastStep: number;
  stepsPerSecond: number;
}

/** How far beyond the job's step a tag may be, and still count steps. */
const SAME_COUNTER = 1.5;

/** The part of a series that no restart has taken back so far. */
interface Standing extends Reach {
  written: WrittenSeries;
  sitting: number;
}

interface Decided {
  attempts: Attempt[];
  progress: Progress;
}

/** By the run's first file, and then its id, since queries work on copies of a run. */
const remembered = new WeakMap<FileContents, Map<string, Decided & { inputs: unknown[] }>>();

/** Never empty. Where series may be in segments, pin the run first. */
export function attemptsOf(run: Run): readonly Attempt[] {
  const [{ file }, other] = run.parts;
  if (other || restartsIn([file.contents]).length > 0) return decided(run).attempts;
  return [{ files: [file], start: file.contents.firstWallTime, end: file.contents.lastWallTime, secondsBefore: 0 }];
}

/** The last step and the pace, without what restarts took back. */
export function progressOf(run: Run): Progress {
  return decided(run).progress;
}

/** Whether the restart takes back points of a series that had reached `last`, in a file last written at `time`. */
export function bearsOn({ kind, bound, time: since }: Restart, last: number, time: number): boolean {
  return time <= since && (kind === 'start-over' || last <= bound);
}

function decided(run: Run): Decided {
  const inputs = [
    ...run.parts.flatMap(({ file: { contents }, rawTags }) => [
      contents,
      contents.records,
      contents.scalarPoints,
      rawTags,
    ]),
    ...logsOf(run.parts.map(({ file }) => file)).map((log) => restartsIn(log).length),
  ];
  const { contents } = run.parts[0].file;
  const byRun = remembered.get(contents) ?? new Map();
  const known = byRun.get(run.id);
  if (known?.inputs.length === inputs.length && inputs.every((each, at) => each === known.inputs[at])) return known;
  const result = { ...decide(run), inputs };
  remembered.set(contents, byRun.set(run.id, result));
  return result;
}

function decide(run: Run): Decided {
  const ownAxes = ownAxesOf(tagsOf(run, 'scalar'), () => run);
  const standing = new Map<string, Standing>();
  const attempts: Attempt[] = [];
  let stepsPerSecond = NaN;
  const sittings = sittingsOf(run);
  sittings.forEach((sitting, index) => {
    const series = [...sitting.series].filter(([, { kind, tag }]) => kind !== 'scalar' || !ownAxes.has(tag));
    const sequels = sequelsTo(standing, series);
    const previous = attempts.at(-1);
    const shared = [...sequels.keys()].map((key) => standing.get(key)?.written.file.contents.lastWallTime ?? 0);
    const time = shared.reduce((a, b) => Math.max(a, b), sitting.start);
    const verdict = previous && (markerOf(sitting) ?? vote(run, sitting, sequels, standing, time));
    const restart = verdict && { ...verdict, bound: boundOf(standing), time };
    if (restart) takeBack(standing, restart, (key) => sequels.get(key)?.kind === 'continues');
    // A restart has changed what the series follow on from.
    const toWhatStands = restart ? sequelsTo(standing, series) : sequels;
    for (const [key, written] of series) extend(standing, key, written, toWhatStands.get(key), index);
    if (previous) previous.end = endBefore(previous, sitting.start);
    attempts.push({ files: sitting.files, start: sitting.start, end: sitting.end, restart, secondsBefore: 0 });

    const splits = restartsIn(logsOf(sitting.files).reduce((a, b) => (pointsIn(b) > pointsIn(a) ? b : a)));
    for (const split of splits) {
      const { step, before, after, isMarked } = split;
      const bound = Math.max(boundOf(standing), SAME_COUNTER * (split.reached ?? 0));
      const inner: Restart = { kind: isMarked ? 'marker' : 'resume', step, bound, time: after };
      takeBack(standing, inner, () => false);
      attempts[attempts.length - 1].end = before;
      attempts.push({ files: sitting.files, start: after, end: sitting.end, split, restart: inner, secondsBefore: 0 });
    }
    const longest = longestOf(series.map(([, written]) => written));
    const pace = longest && paceOf(longest, sequels.get(`scalar ${longest.tag}`), splits.at(-1));
    if (pace && pace > 0 && pace < Infinity) stepsPerSecond = pace;
  });
  if (attempts.length === 0) attempts.push({ files: [], start: NaN, end: NaN, secondsBefore: 0 });
  attempts.forEach((attempt, index) => {
    const previous = attempts[index - 1];
    if (!previous) return;
    // The first step after a pause took time too.
    const pause = attempt.start - previous.end;
    const firstStep = Math.min(pause < 0 ? Infinity : pause, secondsPerPointIn(previous));
    attempt.secondsBefore = previous.secondsBefore + previous.end - previous.start + firstStep;
  });
  const lastStep = [...standing.values()].reduce((most, { last }) => Math.max(most, last), -Infinity);
  return { attempts, progress: { lastStep: Number.isFinite(lastStep) ? lastStep : NaN, stepsPerSecond } };
}

/** How each series of a sitting follows on from what stands of it. A new series has no entry. */
function sequelsTo(standing: ReadonlyMap<string, Standing>, series: [string, WrittenSeries][]): Map<string, Sequel> {
  return new Map(
    series.flatMap(([key, written]) => {
      const earlier = standing.get(key);
      return earlier ? [[key, sequelOf(earlier, { ...written, lastStep: written.last.step })] as const] : [];
    }),
  );
}

type Verdict = Pick<Restart, 'kind' | 'step'>;

function markerOf({ files }: Sitting): Verdict | undefined {
  const [marker] = files.flatMap(({ contents }) => openingMarkerOf(contents) ?? []);
  return marker && { kind: 'marker', step: marker.step };
}

/** Without a marker, decides from the steps of a sitting's scalars whether the job resumed or started over. */
function vote(
  run: Run,
  sitting: Sitting,
  sequels: ReadonlyMap<string, Sequel>,
  standing: ReadonlyMap<string, Standing>,
  time: number,
): Verdict | undefined {
  const voters = [...sequels].flatMap(([key, sequel]) => {
    const [written, earlier] = [sitting.series.get(key) as WrittenSeries, standing.get(key) as Standing];
    const canTell = written.kind === 'scalar' && sequel.kind !== 'stops' && written.last.step > sequel.step;
    return canTell && rises(run, written) && rises(run, earlier.written) ? [{ ...sequel, written, earlier }] : [];
  });
  // A script that evaluates checkpoints again, or a second stage with tags of its own, takes back nothing of the rest.
  const since = voters.reduce((latest, { earlier }) => Math.max(latest, earlier.sitting), 0);
  const before = [...standing.values()].filter(
    ({ written, sitting: at }) => written.kind === 'scalar' && at >= since && written.last.wallTime <= time,
  );
  if (2 * totalCountOf(voters.map(({ earlier }) => earlier)) <= totalCountOf(before)) return undefined;

  const [lead] = voters
    .filter(({ kind }) => kind !== 'starts-over')
    .sort((a, b) => b.written.count - a.written.count || a.step - b.step);
  // After an early resume, a rarely logged tag begins at its own first step again. That is no vote for starting over.
  const anew = voters.filter(({ kind, step }) => kind === 'starts-over' && step < (lead?.step ?? Infinity));
  const weightOf = (some: typeof voters): number => totalCountOf(some.map(({ written }) => written));
  if (2 * weightOf(anew) > weightOf(voters)) return { kind: 'start-over', step: anew[0].step };
  return lead?.kind === 'resumes' ? { kind: 'resume', step: lead.step } : undefined;
}

/** A counter that begins again with each epoch says nothing of where the job is. */
function rises(run: Run, { file, tag }: WrittenSeries): boolean {
  const part = run.parts.find((each) => each.file === file);
  const raw = (part && rawTagOf(part, tag)) ?? tag;
  const log = logsOf(run.parts.map((each) => each.file)).find((each) => each.includes(file.contents)) ?? [
    file.contents,
  ];
  return areEntriesInOrder(log.flatMap(({ scalars }) => scalars.get(raw) ?? [])) || restartsIn(log).length > 0;
}

/** The greatest step that a tag can have reached and still be counting the job's steps. */
function boundOf(standing: ReadonlyMap<string, Standing>): number {
  const longest = longestOf([...standing.values()].map(({ written }) => written));
  const reach = longest && standing.get(`scalar ${longest.tag}`);
  return reach && reach.last > 0 ? SAME_COUNTER * Math.max(reach.last, longest.last.step) + spacingIn(reach) : Infinity;
}

function longestOf(series: readonly WrittenSeries[]): WrittenSeries | undefined {
  return series
    .filter(({ kind, first, last }) => kind === 'scalar' && last.step > first.step)
    .reduce<WrittenSeries | undefined>((best, next) => (next.count > (best?.count ?? 0) ? next : best), undefined);
}

function takeBack(standing: Map<string, Standing>, restart: Restart, goesOn: (key: string) => boolean): void {
  for (const [key, reach] of standing) {
    if (!bearsOn(restart, reach.last, reach.written.last.wallTime) || (restart.kind !== 'marker' && goesOn(key)))
      continue;
    if (restart.kind === 'start-over' || reach.first > restart.step) standing.delete(key);
    else if (reach.last >= restart.step) standing.set(key, { ...reach, ...upTo(reach, restart.step) });
  }
}

/** The part of a reach before `step`. A summary does not list every step, so they are taken to be evenly spaced. */
function upTo(reach: Reach, step: number): Reach {
  const spacing = spacingIn(reach) || 1;
  const count = Math.max(1, Math.ceil((step - reach.first) / spacing));
  return { first: reach.first, last: Math.floor(reach.first + (count - 1) * spacing), count };
}

function extend(
  standing: Map<string, Standing>,
  key: string,
  written: WrittenSeries,
  sequel: Sequel | undefined,
  sitting: number,
): void {
  const earlier = standing.get(key);
  if (sequel?.kind === 'stops') return;
  const kept =
    earlier && (sequel?.kind === 'continues' ? earlier : sequel?.kind === 'resumes' && upTo(earlier, sequel.step));
  const own = { ...reachOf(written), written, sitting };
  standing.set(key, kept ? { ...own, first: kept.first, count: kept.count + own.count } : own);
}

/** When an attempt ended, given when the next began. Files that went on past that are of other processes. */
function endBefore({ files, start, end }: Attempt, time: number): number {
  const ended = files.map(({ contents }) => contents.lastWallTime).filter((last) => last >= start && last <= time);
  return ended.length > 0 ? ended.reduce((a, b) => Math.max(a, b)) : end;
}

function paceOf({ first, last }: WrittenSeries, sequel: Sequel | undefined, split: InnerRestart | undefined): number {
  if (split && split.after < last.wallTime) return (last.step - split.step) / (last.wallTime - split.after);
  return (last.step - (sequel?.step ?? first.step)) / (last.wallTime - first.wallTime);
}

function secondsPerPointIn({ files }: Attempt): number {
  const spacings = files.map(({ contents }) => {
    const most = [...contents.scalars.values()].reduce((count, entries) => Math.max(count, totalCountOf(entries)), 0);
    return most > 1 ? (contents.lastWallTime - contents.firstWallTime) / (most - 1) : Infinity;
  });
  const least = spacings.reduce((a, b) => Math.min(a, b), Infinity);
  return Number.isFinite(least) ? least : 0;
}
