import { defineConfig } from '@playwright/test';
import { findChromium, LAUNCH_OPTIONS } from './e2e/support/browser';

export default defineConfig({
  testDir: 'e2e/stories',
  testMatch: '*.story.ts',
  globalSetup: './e2e/support/temp-cache.ts',
  // A story runs over both transports, unless it is about one of them.
  projects: [
    { name: 'dropped', testIgnore: 'served/**' },
    { name: 'served', testIgnore: 'hosted.story.ts', grepInvert: /@once/ },
  ],
  fullyParallel: true,
  forbidOnly: process.env.CI === 'true',
  // One more than a small machine has cores, since many stories wait for a poll or a retry.
  workers: 3,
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
