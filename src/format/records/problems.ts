import { formatBytes } from '../bytes';

export const PROBLEM_KINDS = [
  'cut-short',
  'bad-length-checksum',
  'bad-payload-checksum',
  'impossible-length',
  'not-an-event',
  'lfs-pointer',
  'html-page',
  'gzip-data',
  'constant-checksum',
  'empty-file',
] as const;
export type ProblemKind = (typeof PROBLEM_KINDS)[number];

/** A stretch of a file from which no event could be read. */
export interface ReadProblem {
  kind: ProblemKind;
  byteOffset: number;
  unreadBytes: number;
}

const TRY_ANOTHER_COPY = 'Every sound record around it was read. If another copy of the file exists, try that one.';

const WORDS: Record<ProblemKind, (where: string) => string> = {
  'cut-short': (where) =>
    `The last record is incomplete (${where}). The job is still writing, or was stopped mid-write; all earlier records were read.`,
  'bad-length-checksum': (where) => `Skipped ${where}: a record's length fails its checksum. ${TRY_ANOTHER_COPY}`,
  'bad-payload-checksum': (where) => `Skipped ${where}: a record's contents fail their checksum. ${TRY_ANOTHER_COPY}`,
  'impossible-length': (where) =>
    `Skipped ${where}: a record claims more bytes than the file has, or than the limit of 512 MiB for one record. ${TRY_ANOTHER_COPY}`,
  'not-an-event': (where) =>
    `Skipped ${where}: the checksums hold, but the record is not an event, or is past the limit of 2,000,000 fields. Another program may have written to this file.`,
  'lfs-pointer': () => 'This is a Git LFS pointer, not the log itself. Run "git lfs pull" and open it again.',
  'html-page': () =>
    'This is an HTML page, not a log: most likely an error or sign-in page saved by a download. Download the raw file again.',
  'gzip-data': () => 'This file is compressed with gzip. Add ".gz" to its name, or unpack it, and open it again.',
  'constant-checksum': () =>
    'The writer put a constant in place of the checksum, so no record can be verified. Switch checksums on in the writer (SageMaker Debugger leaves them off) and log again.',
  'empty-file': () => 'The file is empty. The job has not flushed yet, or the copy failed; open it again later.',
};

export function describeProblem(problem: ReadProblem): string {
  return WORDS[problem.kind](`${formatBytes(problem.unreadBytes)} at offset ${problem.byteOffset}`);
}

/** False for what a healthy job that is still writing leaves behind. */
export function isDamage(problem: Pick<ReadProblem, 'kind'>): boolean {
  return problem.kind !== 'cut-short' && problem.kind !== 'empty-file';
}

/** A file damaged in more places than this reports the rest as one, so that the list cannot outgrow the file. */
const MAX_PROBLEMS = 1000;

export function addProblem(problems: ReadProblem[], problem: ReadProblem): void {
  const last = problems.at(-1);
  const adjoins = last?.kind === problem.kind && last.byteOffset + last.unreadBytes === problem.byteOffset;
  if (last && (adjoins || problems.length >= MAX_PROBLEMS)) last.unreadBytes += problem.unreadBytes;
  else problems.push({ ...problem });
}
