import { SourceError } from '../source';

export function diskError(path: string, error: unknown): SourceError {
  const code = (error as NodeJS.ErrnoException).code;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new SourceError({ kind: 'not-found', cause: `${path} does not exist.`, cure: 'Check the path.' });
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return new SourceError({ kind: 'unreadable', cause: `You may not read ${path}.`, cure: 'Check its permissions.' });
  }
  const cause = `${path} could not be read (${code ?? String(error)}).`;
  return new SourceError({ kind: 'unreadable', cause, cure: 'Check the path and the disk, then try again.' });
}
