import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../runtime/node/terminal';

/** The folder of the built page, which lies beside `lib/`, where this module runs from. */
export function pageDirectory(): string {
  const directory = path.resolve(import.meta.dirname, '../dist');
  if (existsSync(path.join(directory, 'index.html'))) return directory;
  throw new UserError('The page is not built. Run "npm run build" in the Rankboard folder.');
}
