import { LIMITS } from '../format/limits';
import { limitError, type Listing } from './source';

export function checkFileCount(count: number): void {
  if (count <= LIMITS.eventFiles) return;
  const cause = `The logdir is past the limit of ${LIMITS.eventFiles.toLocaleString('en-US')} event files.`;
  throw limitError(cause, 'Open one of its folders.');
}

export function tooDeep(path: string): Listing['failures'][number] {
  const cause = `It is past the limit of ${LIMITS.folderDepth} nested folders, perhaps through a link that loops.`;
  return { path, failure: { kind: 'limit', cause, cure: 'Open that folder by itself.' } };
}
