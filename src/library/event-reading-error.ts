import type { ReadingProblem } from './types';

/** A file is damaged, or could not be read. Every event before `offset` has been delivered. */
export class EventReadingError extends Error implements ReadingProblem {
  override readonly name: string = 'EventReadingError';
  readonly file: string;
  readonly offset: number;
  readonly length: number;
  override readonly cause: ReadingProblem['cause'];

  constructor({ file, offset, length, cause, message }: ReadingProblem) {
    super(message);
    this.file = file;
    this.offset = offset;
    this.length = length;
    this.cause = cause;
  }
}
