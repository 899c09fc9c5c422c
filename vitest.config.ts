import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'unit', include: ['src/**/*.test.{ts,tsx}'], exclude: ['**/*.fuzz.test.ts'] } },
      { extends: true, test: { name: 'slow', include: ['src/**/*.fuzz.test.ts', 'e2e/**/*.test.ts'] } },
    ],
    globalSetup: ['e2e/support/temp-cache.ts', 'e2e/support/no-cloud.ts'],
    setupFiles: ['e2e/support/seed.ts', 'e2e/support/equal-buffers.ts', 'e2e/support/in-thread-pool.ts'],
    // The default leaves a core idle, which on two is half the machine.
    maxWorkers: '100%',
    // Generous, since no test asserts a time: this only ends a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
