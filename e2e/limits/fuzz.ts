import { randomInt } from 'node:crypto';
import { startVitest } from 'vitest/node';

// Runs every fuzz file long, on fresh cases. Each test in such a file is one property, run FUZZ_RUNS times.
const seed = (process.env.FUZZ_SEED ??= String(randomInt(2 ** 31)));
const runs = Number((process.env.FUZZ_RUNS ??= '50000'));
console.log(`FUZZ_SEED=${seed} FUZZ_RUNS=${runs}`);

const vitest = await startVitest('test', process.argv.slice(2), {
  watch: false,
  include: ['{src,e2e}/**/*.fuzz.test.ts'],
  testTimeout: 0,
});
const rows = vitest.state.getTestModules().map((file) => {
  const properties = [...file.children.allTests('passed')].length;
  return { target: file.relativeModuleId, properties, cases: properties * runs };
});
console.table(rows.sort((a, b) => a.target.localeCompare(b.target)));
console.log(`${rows.reduce((cases, row) => cases + row.cases, 0).toLocaleString('en-US')} cases passed.`);
