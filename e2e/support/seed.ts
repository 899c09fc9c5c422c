import fc from 'fast-check';

/** Property tests are seeded and quick. `npm run fuzz` sets both variables to run them long on fresh cases. */
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 20261225),
  numRuns: Number(process.env.FUZZ_RUNS ?? 200),
});
