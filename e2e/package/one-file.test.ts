import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { DEMO } from '../support/corpus';
import { scratchFolders } from '../support/scratch';

const LIBRARY = path.resolve(import.meta.dirname, '../../lib/library.js');
const newFolder = scratchFolders();

const PROGRAM = `
import { loadLogdir } from ${JSON.stringify(LIBRARY)};
let threads = 0;
process.on('worker', () => threads++);
await loadLogdir(process.argv[2]);
const { runs } = await loadLogdir(process.argv[2]);
const points = runs.map((run) => [run.name, run.tags.map((tag) => [...run.scalars(tag).value])]);
console.log(JSON.stringify({ threads, points }));`;

async function run(program) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [program, DEMO], { maxBuffer: 2 ** 26 });
  return { ...JSON.parse(stdout), stderr };
}

it('loads the same from a program bundled into one file, and warns once that it has no threads', async () => {
  const [program, outfile] = ['program.mjs', 'bundle.mjs'].map((name) => path.join(newFolder(), name));
  writeFileSync(program, PROGRAM);
  await build({ entryPoints: [program], outfile, bundle: true, platform: 'node', format: 'esm', logLevel: 'error' });
  const [plain, bundled] = [await run(program), await run(outfile)];
  expect(plain.points).toHaveLength(4);
  expect(plain.threads).toBeGreaterThan(0);
  expect(plain.stderr).toBe('');
  expect(bundled).toMatchObject({ threads: 0, points: plain.points });
  expect(bundled.stderr.match(/RANKBOARD_ONE_THREAD/g)).toHaveLength(1);
});
