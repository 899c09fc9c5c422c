import { vi } from 'vitest';

// A parser's thread starts from a built file. So code that a test imports from `src/` gets a pool that parses in the
// test's own thread. Tests of the built command and package use real threads.

const inThreadPool = vi.hoisted(() => async () => {
  const { inThreadParser, ParserPool } = await import('../../src/engine/ingest/parser-pool');
  const { openNodeBytes } = await import('../../src/sources/local/open-node-bytes');
  return () => new ParserPool([inThreadParser(openNodeBytes)]);
});

vi.mock('../../src/runtime/node/node-pool', async () => ({ nodePool: await inThreadPool() }));
vi.mock('../../src/library/library-pool', async () => ({ libraryPool: await inThreadPool() }));
