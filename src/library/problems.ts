import { describeProblem, isDamage, type ReadProblem } from '../format/records/problems';
import type { Failure } from '../sources/source';
import { EventReadingError } from './event-reading-error';
import type { ReadingProblem, ReadOptions } from './types';

export function unreadStretch(file: string, problem: ReadProblem): ReadingProblem {
  const { byteOffset: offset, unreadBytes: length, kind: cause } = problem;
  return { file, offset, length, cause, message: `${file}: ${describeProblem(problem)}` };
}

export function unreadableFile(file: string, offset: number, { cause, cure }: Failure): ReadingProblem {
  return { file, offset, length: 0, cause: 'unreadable', message: `${file}: ${cause} ${cure}` };
}

/** Hands a problem to `onProblem`. Without one it throws, unless the problem is only that a job is still writing. */
export function report(problem: ReadingProblem, { onProblem }: ReadOptions): void {
  if (onProblem) onProblem(problem);
  else if (problem.cause === 'unreadable' || isDamage({ kind: problem.cause })) {
    throw new EventReadingError(problem);
  }
}
