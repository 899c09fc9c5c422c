import fc from 'fast-check';
import { afterEach } from 'vitest';

declare module 'vitest' {
  interface TaskMeta {
    /** How many cases the test's properties ran. */
    cases?: number;
  }
}

let cases = 0;

/** Property tests are seeded and quick. `npm run fuzz` sets both variables to run them long on fresh cases. */
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 20261225),
  numRuns: Number(process.env.FUZZ_RUNS ?? 200),
  beforeEach: () => void cases++,
});

afterEach(({ task }) => {
  [task.meta.cases, cases] = [cases, 0];
});
