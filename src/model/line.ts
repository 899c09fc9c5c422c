import type { ScalarColumns } from '../format/columns/batch';
import { OPENING_STEPS, type StoredPiece } from '../segments/pieces';
import { baseName } from '../sources/event-files';
import { countPoints, joinColumns, lowerBound, sliceColumns, sortByStep, upperBound } from './columns';
import { byRoll } from './file-names';
import { type Attempt, attemptsOf, bearsOn, type Restart } from './history';
import { areEntriesInOrder, type InnerRestart } from './inner-restarts';
import { type EventFile, rawTagOf, type Run, scalarPartsOf, type SeriesPart } from './run';
import type { Chunk } from './scalar-chunks';
import { countShared, isInOrder, type Reach, type Sequel, sequelOf, splitIntoPasses } from './step-counters';

// Applies a run's history (`history.ts`) to the points of one tag. A job that reached step 700, and was then resumed
// from step 500, has this line:
//
//   solid      0 ... 499 of the first attempt, then 500 ... 999 of the second
//   replaced   500 ... 700 of the first

export interface Piece extends ScalarColumns {
  /** Indexes the run's attempts. */
  readonly attempt: number;
}

export interface Stretch {
  /** Not empty, and in step order within and across. */
  pieces: Piece[];
  /** Tells it from the stretches beside it: a pass, or a file. */
  label?: string;
  /**
   * Set on a stretch that is not solid: the attempt that ended it, which is its own if the tag went back within that.
   */
  endedBy?: number;
}

/** How one tag of one run is drawn. Every point is in exactly one stretch. Tables and findings use only `solid`. */
export interface Line {
  solid: Stretch[];
  /** What a restart wrote over. */
  replaced: Stretch[];
  /** What stood when the job started over. */
  earlier: Stretch[];
  /** Points far back that a later file opens with. */
  strays: Stretch[];
  restarts: number[];
  /** Why there are several passes. */
  passes?: 'restarts' | 'wraps';
  /** Every point has the same step, so they are told apart by the order written. */
  isOrdinal: boolean;
}

/** Files count as sharing steps from this share of the shorter one, so that one odd step does not split a line. */
const SHARED_STEPS = 0.1;

export const firstStepIn = ({ pieces }: Stretch): number => pieces[0].step[0];
export const lastStepIn = ({ pieces }: Stretch): number => pieces[pieces.length - 1].step.at(-1) ?? NaN;

export function stretchesIn({ replaced, earlier, strays, solid }: Line): Stretch[] {
  return [...replaced, ...earlier, ...strays, ...solid];
}

/** The stretch that stands for the line where only one can: the longest, or the latest of the longest. */
export function mainStretchOf(line: Line): Stretch | undefined {
  if (line.solid.length < 2) return line.solid[0];
  return line.solid.reduce((best, next) => (countPoints(next.pieces) >= countPoints(best.pieces) ? next : best));
}

/** Sorts and copies wherever the points were not written in order, so ask once. */
export function buildLine(run: Run, tag: string): Line | undefined {
  const parts = scalarPartsOf(run, tag);
  return parts.length > 0 ? applyHistory(attemptsOf(run), parts) : undefined;
}

export interface Share {
  file: EventFile;
  /** Not empty, and in the order written. */
  pieces: Piece[];
}

/** Each attempt's share of a series, file by file. The files of a log that was rolled over count as its last. */
export function sharesOf(attempts: readonly Attempt[], parts: readonly SeriesPart[]): Share[][] {
  const shares = attempts.map((): Share[] => []);
  const firstAttemptOf = new Map<EventFile, number>();
  attempts.forEach(({ files, split }, index) => split || files.forEach((file) => firstAttemptOf.set(file, index)));
  for (const { file, pieces } of byRoll(parts, ({ file }) => file.path).map(asOne)) {
    // A file can be newer than the history, if it grew while its points were pinned.
    let attempt = firstAttemptOf.get(file) ?? attempts.length - 1;
    let rest = attempts[attempt + 1]?.split ? [joinColumns(pieces)] : pieces;
    for (; rest.length > 0; attempt++) {
      const split = attempts[attempt + 1]?.split;
      const at = split ? countBefore(rest[0], split) : Infinity;
      const own = split ? [sliceColumns(rest[0], 0, at)] : rest;
      if (at > 0) shares[attempt].push({ file, pieces: own.map((columns) => inAttempt(columns, attempt)) });
      rest = at < rest[0].step.length ? [sliceColumns(rest[0], at)] : [];
    }
  }
  return shares;
}

function asOne(roll: SeriesPart[]): SeriesPart {
  if (roll.length === 1) return roll[0];
  return { file: roll[roll.length - 1].file, pieces: roll.flatMap(({ pieces }) => pieces) };
}

export function inAttempt({ step, wallTime, value }: ScalarColumns, attempt: number): Piece {
  return { step, wallTime, value, attempt };
}

/**
 * How many points come before a restart inside a file. Tags are written one after another, so this one may have gone
 * back just before the tag in which the restart was seen.
 */
function countBefore({ step, wallTime }: ScalarColumns, { before, after, step: from }: InnerRestart): number {
  const at = wallTime.findIndex(
    (time, index) => time >= after || (time > before && (step[index] <= from || step[index] < step[index - 1])),
  );
  return at < 0 ? step.length : at;
}

export function applyHistory(attempts: readonly Attempt[], parts: readonly SeriesPart[]): Line {
  const line: Line = { solid: [], replaced: [], earlier: [], strays: [], restarts: [], isOrdinal: false };
  const [oneStep] = parts[0].pieces[0].step;
  const hasOneStep = parts.every(({ pieces }) => pieces.every(({ step }) => step.every((each) => each === oneStep)));
  // A quick way for the usual series, of which a chart may have thousands.
  if (attempts.length === 1 && parts.length === 1 && !hasOneStep && isInOrder(parts[0].pieces))
    return { ...line, solid: [{ pieces: parts[0].pieces.map((columns) => inAttempt(columns, 0)) }] };
  const shares = sharesOf(attempts, parts);
  let lastWritten = -Infinity;
  attempts.forEach(({ restart }, attempt) => {
    const last = line.solid.at(-1);
    if (last && restart && bearsOn(restart, lastStepIn(last), lastWritten)) {
      const next = shares.find((own, at) => at >= attempt && own.length > 0);
      // A tag that goes on from its end has not gone back, unless the job says so.
      const goesOn = next && sequelTo(last, next[0].pieces).kind === 'continues';
      if (restart.kind === 'marker' || !goesOn) takeBack(line, restart, attempt);
    }
    if (shares[attempt].length === 0) return;
    const { split } = attempts[attempt + 1] ?? {};
    lastWritten = split?.before ?? Math.max(...shares[attempt].map(({ file }) => file.contents.lastWallTime));
    const written = shares[attempt].flatMap(({ pieces }) => pieces);
    if (hasOneStep) line.solid = [{ pieces: [...(line.solid[0]?.pieces ?? []), ...written] }];
    else append(line, shares[attempt], attempt);
  });
  line.isOrdinal = hasOneStep && stretchesIn(line).some(({ pieces }) => countPoints(pieces) > 1);
  namePasses(line.solid);
  return line;
}

function namePasses(stretches: Stretch[]): void {
  if (stretches.length > 1) stretches.forEach((stretch, index) => (stretch.label ??= `pass ${index + 1}`));
}

function sequelTo(stretch: Stretch, pieces: readonly Piece[]): Sequel {
  const earlier: Reach = { first: firstStepIn(stretch), last: lastStepIn(stretch), count: countPoints(stretch.pieces) };
  const opening = pieces
    .slice(0, OPENING_STEPS)
    .flatMap(({ step }) => [...step.subarray(0, OPENING_STEPS)])
    .slice(0, OPENING_STEPS);
  return sequelOf(earlier, { opening, count: countPoints(pieces), lastStep: pieces.at(-1)?.step.at(-1) ?? NaN });
}

function takeBack(line: Line, { kind, step }: Restart, attempt: number): void {
  if (kind === 'start-over') startOver(line, attempt);
  else if (kind === 'marker') replaceFrom(line, step, attempt);
  // What was logged at a checkpoint's own step holds for the job that resumes from it, until it is written again.
  else if (!line.passes) replaceFrom(line, step, attempt, upperBound);
}

function startOver(line: Line, attempt: number): void {
  namePasses(line.solid);
  for (const stretch of line.solid) line.earlier.push({ ...stretch, endedBy: attempt });
  Object.assign(line, { solid: [], restarts: [] });
}

function replaceFrom(line: Line, step: number, attempt: number, bound = lowerBound): void {
  const last = line.solid[line.solid.length - 1];
  // Passes before the last are finished; lines that ran side by side are all written over.
  for (const stretch of last.label === undefined ? [last] : line.solid) {
    const pieces = cutFrom(stretch, step, bound);
    if (pieces.length === 0) continue;
    const rest = line.replaced.at(-1);
    const leadsUpToRest = rest?.endedBy === attempt && last.label === undefined && firstStepIn(rest) > step;
    if (leadsUpToRest) rest.pieces = [...pieces, ...rest.pieces];
    else line.replaced.push({ pieces, endedBy: attempt });
    // A mark at a later step was on what is now replaced.
    line.restarts = [...line.restarts.filter((each) => each < step), step];
  }
  line.solid = line.solid.filter(({ pieces }) => pieces.length > 0);
}

/** Adds an attempt's points to what the run's history has left standing. */
function append(line: Line, shares: readonly Share[], attempt: number): void {
  const within: Line = { ...line, replaced: [], restarts: [] };
  const stretches = shares.map((share) => stretchesOf(share, within));
  const [next, ...rest] = shares.length === 1 ? stretches[0] : combine(shares, stretches);
  const previous = line.solid.at(-1);
  const { kind, strays, step } = previous ? sequelTo(previous, next.pieces) : { kind: undefined, strays: 0, step: NaN };
  const hasPasses = within.passes !== undefined;
  line.passes = kind === 'wraps' ? kind : within.passes;

  if (!previous || kind === 'wraps' || (hasPasses && firstStepIn(next) <= firstStepIn(line.solid[0]))) {
    line.solid.push(next);
  } else if (fillsHoleIn(previous, next) && kind !== 'continues' && strays === 0) {
    const after = cutFrom(previous, firstStepIn(next));
    previous.pieces = [...previous.pieces, ...next.pieces, ...after];
  } else {
    const sound = kind === 'stops' ? [] : cutFrom(next, step);
    if (next.pieces.length > 0) line.strays.push({ pieces: next.pieces, endedBy: attempt + 1 });
    if (kind === 'starts-over') startOver(line, attempt);
    if (kind === 'resumes') replaceFrom(line, step, attempt);
    if (line.solid.includes(previous)) previous.pieces = [...previous.pieces, ...sound];
    else line.solid.push({ pieces: sound, label: next.label });
  }
  line.solid = [...line.solid, ...rest];
  line.replaced = [...line.replaced, ...within.replaced];
  line.restarts = [...line.restarts, ...within.restarts];
}

function fillsHoleIn({ pieces }: Stretch, next: Stretch): boolean {
  return !pieces.some(({ step }) => lowerBound(step, firstStepIn(next)) < upperBound(step, lastStepIn(next)));
}

/** Sorts out one file's points where the tag went back by itself. */
function stretchesOf({ pieces }: Share, line: Line): Stretch[] {
  if (isInOrder(pieces)) return [{ pieces }];
  const [columns, { attempt }] = [joinColumns(pieces), pieces[0]];
  const { passes, replaced, rollbacks, hasWrapped } = splitIntoPasses(columns);
  for (const own of replaced) line.replaced.push({ pieces: [inAttempt(own, attempt)], endedBy: attempt });
  for (const index of rollbacks) line.restarts.push(columns.step[index]);
  if (passes.length > 1) line.passes = hasWrapped ? 'wraps' : 'restarts';
  return passes.map((own) => ({ pieces: [inAttempt(own, attempt)] }));
}

/** Writers that ran at the same time make one line, unless they wrote the same steps. */
function combine(shares: readonly Share[], stretches: Stretch[][]): Stretch[] {
  const all = stretches.flat();
  const merged = sortByStep(joinColumns(all.flatMap(({ pieces }) => pieces)));
  const ownSteps = all.map(({ pieces }) => joinColumns(pieces).step).map((steps) => countShared(steps, steps));
  const shared = ownSteps.reduce((sum, count) => sum + count, 0) - countShared(merged.step, merged.step);
  if (shared < Math.max(1, SHARED_STEPS * ownSteps.reduce((a, b) => Math.min(a, b))))
    return [{ pieces: [inAttempt(merged, all[0].pieces[0].attempt)] }];
  return stretches.flatMap((own, index) => {
    const name = baseName(shares[index].file.path);
    return own.map((each, pass) => ({ ...each, label: own.length > 1 ? `${name}, pass ${pass + 1}` : name }));
  });
}

/** Takes the points from `step` on out of the stretch, and returns them. */
export function cutFrom(stretch: Stretch, step: number, bound = lowerBound): Piece[] {
  const kept: Piece[] = [];
  const cut: Piece[] = [];
  for (const piece of stretch.pieces) {
    const [at, { length }] = [bound(piece.step, step), piece.step];
    if (at > 0) kept.push(at === length ? piece : inAttempt(sliceColumns(piece, 0, at), piece.attempt));
    if (at < length) cut.push(at === 0 ? piece : inAttempt(sliceColumns(piece, at), piece.attempt));
  }
  stretch.pieces = kept;
  return cut;
}

/**
 * The series, if it is all in one file, in order of step, and untouched by restarts. Its line is then its points as
 * written, so a caller need not build it.
 */
export function plainSeriesOf(
  run: Run,
  tag: string,
): { file: EventFile; raw: string; entries: (Chunk | StoredPiece)[]; attempt: number } | undefined {
  const [series, other] = run.parts.flatMap((part) => {
    const raw = rawTagOf(part, tag);
    const entries = raw === undefined ? undefined : part.file.contents.scalars.get(raw);
    return raw !== undefined && entries?.length ? [{ file: part.file, raw, entries }] : [];
  });
  if (!series || other || !areEntriesInOrder(series.entries)) return undefined;
  const attempts = attemptsOf(run);
  const attempt = attempts.findIndex(({ files }) => files.includes(series.file));
  return attempts.some(({ restart }, at) => restart && at > attempt) ? undefined : { ...series, attempt };
}
