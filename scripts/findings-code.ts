import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const FOLDERS = ['analysis', 'model', 'engine/findings'];

/** A checksum of the code that findings depend on. A cache or an index keeps findings only under it. */
export function findingsCode(): string {
  const hash = createHash('sha256');
  for (const folder of FOLDERS.map((name) => path.join(import.meta.dirname, '../src', name))) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
      /(?<!\.test)\.ts$/.test(name),
    );
    for (const name of files.sort()) hash.update(readFileSync(path.join(folder, name)));
  }
  return hash.digest('hex').slice(0, 16);
}
