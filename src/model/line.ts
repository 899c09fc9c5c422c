import type { ScalarColumns } from '../format/columns/batch';
import { extentOfColumns, isStored, type StoredPiece } from '../segments/pieces';
import { baseName } from '../sources/event-files';
import { countPoints, isAscending, joinColumns, lowerBound, sliceColumns, sortByStep, upperBound } from './columns';
import { countShared, splitIntoPasses } from './rollbacks';
import { type EventFile, rawTagOf, type Run, scalarPartsOf, type SeriesPart } from './run';
import { type Chunk, columnsIn } from './scalar-chunks';

export interface Stretch {
  /** Not empty, and in step order within and across. */
  pieces: ScalarColumns[];
  /** Tells it from its line's other solid stretches: a pass, or a file. */
  label?: string;
}

/** How one tag of one run is drawn. Every point written is in exactly one stretch. */
export interface Line {
  solid: Stretch[];
  /** What a restart wrote over. It takes no part in smoothing, bands or findings. */
  replaced: Stretch[];
  restarts: number[];
  /** Every point has the same step, so they are told apart by the order written. */
  isOrdinal: boolean;
}

/** Files count as sharing steps from this share of the shorter one, so that one odd step does not split a line. */
const SHARED_STEPS = 0.1;

const firstStep = ({ pieces }: Stretch): number => pieces[0].step[0];
const lastStep = ({ pieces }: Stretch): number => pieces[pieces.length - 1].step.at(-1) ?? NaN;

export function resolveLine(parts: readonly SeriesPart[]): Line {
  const inOrder = parts.toSorted((a, b) => a.file.contents.firstWallTime - b.file.contents.firstWallTime || 0);
  const pieces = inOrder.flatMap((part) => part.pieces);
  const line: Line = { solid: [], replaced: [], restarts: [], isOrdinal: false };
  if (countPoints(pieces) > 1 && pieces.every(({ step }) => step.every((each) => each === pieces[0].step[0]))) {
    return { ...line, solid: [{ pieces }], isOrdinal: true };
  }
  for (const together of groupOverlapping(inOrder)) {
    const stretches = together.map((part) => stretchesOf(part, line));
    appendLaterFile(line, together.length === 1 ? stretches[0] : combine(together, stretches));
  }
  if (line.solid.length > 1) line.solid.forEach((stretch, index) => (stretch.label ??= `pass ${index + 1}`));
  return line;
}

/** The stretch that stands for the line where only one can: the longest, or the latest of the longest. */
export function mainStretchOf(line: Line): Stretch | undefined {
  if (line.solid.length < 2) return line.solid[0];
  return line.solid.reduce((best, next) => (countPoints(next.pieces) >= countPoints(best.pieces) ? next : best));
}

function groupOverlapping(parts: readonly SeriesPart[]): SeriesPart[][] {
  const groups: SeriesPart[][] = [];
  let [start, end] = [NaN, -Infinity];
  for (const part of parts) {
    const { firstWallTime, lastWallTime } = part.file.contents;
    if (firstWallTime < end || firstWallTime === start) groups[groups.length - 1].push(part);
    else groups.push([part]);
    [start, end] = [firstWallTime, Math.max(end, lastWallTime)];
  }
  return groups;
}

/** Columns never change, and a live job asks about the same ones on every update. */
const ascending = new WeakMap<Float64Array, boolean>();

export function isInOrder(pieces: readonly ScalarColumns[]): boolean {
  return pieces.every(({ step }, index) => {
    if (!ascending.has(step)) ascending.set(step, isAscending(step));
    return ascending.get(step) && step[0] >= (pieces[index - 1]?.step.at(-1) ?? -Infinity);
  });
}

function stretchesOf({ pieces }: SeriesPart, line: Line): Stretch[] {
  if (isInOrder(pieces)) return [{ pieces }];
  const { passes, replaced, restarts } = splitIntoPasses(joinColumns(pieces));
  for (const columns of replaced) line.replaced.push({ pieces: [columns] });
  for (const step of restarts) line.restarts.push(step);
  return passes.map((columns) => ({ pieces: [columns] }));
}

/** Writers that ran at the same time make one line, unless they wrote the same steps. */
function combine(parts: readonly SeriesPart[], stretches: Stretch[][]): Stretch[] {
  const all = stretches.flat();
  const merged = mergeByStep(all);
  const { step } = merged.pieces[0];
  const ownSteps = all.map(({ pieces }) => joinColumns(pieces).step).map((steps) => countShared(steps, steps));
  const shared = ownSteps.reduce((sum, count) => sum + count, 0) - countShared(step, step);
  if (shared < Math.max(1, SHARED_STEPS * ownSteps.reduce((a, b) => Math.min(a, b)))) return [merged];
  return stretches.flatMap((own, index) => {
    const name = baseName(parts[index].file.path);
    return own.map((each, pass) => ({ ...each, label: own.length > 1 ? `${name}, pass ${pass + 1}` : name }));
  });
}

function mergeByStep(stretches: readonly Stretch[]): Stretch {
  return { pieces: [sortByStep(joinColumns(stretches.flatMap((stretch) => stretch.pieces)))] };
}

/** Adds the stretches of a later file to the line. */
function appendLaterFile(line: Line, [next, ...rest]: Stretch[]): void {
  const previous = line.solid.at(-1);
  const from = firstStep(next);
  const isNewPass = line.solid.length > 1 && previous?.label === undefined && from <= firstStep(line.solid[0]);
  if (!previous || isNewPass) {
    line.solid.push(next);
  } else if (from > lastStep(previous)) {
    previous.pieces = [...previous.pieces, ...next.pieces];
  } else if (!previous.pieces.some(({ step }) => lowerBound(step, from) < upperBound(step, lastStep(next)))) {
    previous.pieces = mergeByStep([previous, next]).pieces;
  } else {
    // Passes before the last are finished; lines that ran side by side are all written over.
    const overwritten = previous.label === undefined ? [previous] : line.solid;
    for (const stretch of overwritten) {
      const replaced = cutFrom(stretch, from);
      if (replaced.length > 0) line.replaced.push({ pieces: replaced });
    }
    line.restarts.push(from);
    previous.pieces = [...previous.pieces, ...next.pieces];
    previous.label = next.label ?? previous.label;
    line.solid = line.solid.filter((stretch) => stretch.pieces.length > 0);
  }
  for (const stretch of rest) line.solid.push(stretch);
}

/** Takes the points from `step` on out of the stretch, and returns them. */
function cutFrom(stretch: Stretch, step: number): ScalarColumns[] {
  const kept: ScalarColumns[] = [];
  const cut: ScalarColumns[] = [];
  for (const piece of stretch.pieces) {
    const at = lowerBound(piece.step, step);
    if (at > 0) kept.push(at === piece.step.length ? piece : sliceColumns(piece, 0, at));
    if (at < piece.step.length) cut.push(at === 0 ? piece : sliceColumns(piece, at));
  }
  stretch.pieces = kept;
  return cut;
}

/** Sorts and copies wherever the points were not written in order, so ask once. */
export function buildLine(run: Run, tag: string): Line | undefined {
  const parts = scalarPartsOf(run, tag);
  return parts.length > 0 ? resolveLine(parts) : undefined;
}

/** Where one file has all of a series, in order of step. Its line is then its points as written, whichever are read. */
export function plainSeriesOf(
  run: Run,
  tag: string,
): { file: EventFile; raw: string; entries: (Chunk | StoredPiece)[] } | undefined {
  const [series, other] = run.parts.flatMap((part) => {
    const raw = rawTagOf(part, tag);
    const entries = raw === undefined ? undefined : part.file.contents.scalars.get(raw);
    return raw !== undefined && entries?.length ? [{ file: part.file, raw, entries }] : [];
  });
  let lastStep = -Infinity;
  const goesOn = (entry: Chunk | StoredPiece): boolean => {
    const { first, last } = isStored(entry) ? entry : extentOfColumns(columnsIn(entry));
    const isSound = first.step >= lastStep && (isStored(entry) ? entry.isInOrder : isInOrder([columnsIn(entry)]));
    lastStep = last.step;
    return isSound;
  };
  return !other && series?.entries.every(goesOn) ? series : undefined;
}
