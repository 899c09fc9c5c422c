import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../runtime/node/terminal';

/** The folder of the built page. This module runs from `lib/`, or from `src/cli/` in tests. */
export function pageDirectory(): string {
  const found = ['../dist', '../../dist']
    .map((relative) => path.resolve(import.meta.dirname, relative))
    .find((directory) => existsSync(path.join(directory, 'index.html')));
  if (!found) throw new UserError('The page is not built. Run "npm run build" in the Rankboard folder.');
  return found;
}
