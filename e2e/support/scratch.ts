import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

/** Call it at the top of a test file. Returns a maker of empty folders, which go when the file's tests end. */
export function scratchFolders(): () => string {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'rankboard-test-')));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => mkdtempSync(path.join(root, 'case-'));
}
