import { randomInt } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { startVitest } from 'vitest/node';

// Runs every fuzz file long, on fresh cases. The cases are counted as they run, so a plain example counts for none.
const seed = (process.env.FUZZ_SEED ??= String(randomInt(2 ** 31)));
const runs = Number((process.env.FUZZ_RUNS ??= '50000'));
console.log(`FUZZ_SEED=${seed} FUZZ_RUNS=${runs}`);

const picks = process.argv.slice(2);
const files = ['src', 'e2e']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`))
  .filter(
    (file) => file.endsWith('.fuzz.test.ts') && (picks.length === 0 || picks.some((pick) => file.includes(pick))),
  );
if (files.length === 0) throw new Error(`No fuzz test has ${picks.join(' or ')} in its path.`);

const vitest = await startVitest('test', files, {
  watch: false,
  testTimeout: 0,
});
const rows = vitest.state.getTestModules().map((file) => {
  const counts = [...file.children.allTests('passed')].map((test) => test.meta().cases ?? 0).filter(Boolean);
  return { target: file.relativeModuleId, properties: counts.length, cases: counts.reduce((a, b) => a + b, 0) };
});
console.table(rows.sort((a, b) => a.target.localeCompare(b.target)));
console.log(`${rows.reduce((cases, row) => cases + row.cases, 0).toLocaleString('en-US')} cases passed.`);
