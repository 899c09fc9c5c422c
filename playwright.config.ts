import { defineConfig } from '@playwright/test';
import { findChromium, LAUNCH_OPTIONS } from './e2e/support/browser';

/** To keep `npm test` in its time, these are served only on request. The corpus walk still serves every kind of data. */
const SERVED_ON_REQUEST = ['access', 'audio', 'charts', 'pr-curves', 'released', 'runs', 'text', 'views'];
const notServed = ['hosted', ...(process.env.RANKBOARD_ALL_STORIES ? [] : SERVED_ON_REQUEST)];

export default defineConfig({
  testDir: 'e2e/stories',
  testMatch: '*.story.ts',
  globalSetup: ['./e2e/support/temp-cache.ts', './e2e/support/no-cloud.ts'],
  // A story runs over both transports, unless it is about one of them.
  projects: [
    { name: 'dropped', testIgnore: 'served/**' },
    { name: 'served', testIgnore: notServed.map((name) => `${name}.story.ts`), grepInvert: /@once/ },
  ],
  fullyParallel: true,
  forbidOnly: process.env.CI === 'true',
  workers: 2,
  reporter: 'dot',
  // Generous, since no story asserts a time: these only end a hang.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: { ...LAUNCH_OPTIONS, executablePath: findChromium({ prefersShell: true }) },
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
  },
});
