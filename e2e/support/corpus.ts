import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(import.meta.dirname, '../..');
const EXPECTED = '.expected.json';

/** The demo: four ranks, of which gpu_2 turns slow at step 450. */
export const DEMO = path.join(ROOT, 'public/demo');

/** A logdir that the repository ships, such as `written/sweep`. */
export function fixture(name: string): string {
  return name === 'written/melissa-torch' ? DEMO : path.join(ROOT, 'e2e/fixtures', name);
}

export interface CorpusCase {
  name: string;
  dir: string;
  expectedPath: string;
}

/** Every logdir with an expected file: those under RANKBOARD_CORPUS if it is set, else the repository's own. */
export function corpusCases(): CorpusCase[] {
  const root = path.resolve(process.env.RANKBOARD_CORPUS || path.join(ROOT, 'e2e/fixtures'));
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(EXPECTED))
    .sort()
    .map((file) => {
      const name = file.slice(0, -EXPECTED.length).replaceAll(path.sep, '/');
      const dir = path.join(root, name);
      return { name, dir: existsSync(dir) ? dir : fixture(name), expectedPath: path.join(root, file) };
    });
}

/** A logdir of a real job, by its path from RANKBOARD_CORPUS. Where that is absent, a fixture stands in. */
export function realLogs(relative: string, standIn: string): string {
  const dir = process.env.RANKBOARD_CORPUS && path.resolve(process.env.RANKBOARD_CORPUS, relative);
  return dir && existsSync(dir) ? dir : fixture(standIn);
}
