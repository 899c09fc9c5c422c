import { expect, it, vi } from 'vitest';

/** All but the entry points, whose job it is to start things, and what only the bundler can load. */
const MODULES = import.meta.glob([
  '../../**/*.{ts,tsx}',
  '!**/*.{test,worker,d}.ts',
  '!**/{testing,generated}/**',
  '!**/main.{ts,tsx}',
  '!**/start-inline-engine.ts',
]);

it('importing a module starts nothing', async () => {
  // What the libraries do when they are imported is their own affair.
  await Promise.all([import('react-dom/client'), import('radix-ui'), import('@zip.js/zip.js')]);
  const started = [];
  for (const name of [
    'Worker',
    'MessageChannel',
    'fetch',
    'addEventListener',
    'setInterval',
    'requestAnimationFrame',
  ]) {
    vi.stubGlobal(name, function () {
      started.push(name);
    });
  }
  const { useStore } = await import('../../store/store');
  const [state, subscribe] = [useStore.getState(), vi.spyOn(useStore, 'subscribe')];

  // There is no document, location or storage here, so a module that reached for one would throw.
  expect(Object.keys(MODULES)).toContain('./assemble-page.tsx');
  for (const load of Object.values(MODULES)) await load();
  vi.unstubAllGlobals();
  expect(started).toEqual([]);
  expect(subscribe).not.toHaveBeenCalled();
  expect(useStore.getState()).toBe(state);
});
