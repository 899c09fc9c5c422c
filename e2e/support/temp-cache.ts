import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** The global setup of Vitest and of Playwright: keeps every command that a test starts out of the home folder. */
export default function useTempCache(): () => void {
  const cache = mkdtempSync(path.join(tmpdir(), 'rankboard-cache-'));
  process.env.RANKBOARD_CACHE = cache;
  return () => rmSync(cache, { recursive: true, force: true });
}
