import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { inThreadParser, type Parser, ParserPool } from '../../engine/ingest/parser-pool';
import { type StartThread, ThreadParser } from '../../engine/ingest/thread-parser';
import { openNodeBytes } from '../../sources/local/open-node-bytes';
import { withKnownCredentials } from '../../sources/node/node-network';
import type { Location } from '../../sources/source';

const MAX_PARSERS = 8;
/**
 * The build puts the thread's entry beside whichever file this module ends up in. The name is a constant of its own,
 * since a bundler would take a literal in `new URL` for a file to bundle.
 */
const ENTRY_NAME = 'node-parser.worker.js';
export const PARSER_ENTRY = new URL(ENTRY_NAME, import.meta.url);

const startThread: StartThread = (onMessage, onDeath) => {
  const worker = new Worker(PARSER_ENTRY, { execArgv: [] });
  worker.on('message', onMessage).on('error', (error) => onDeath(error.message));
  return { post: (message) => worker.postMessage(message), terminate: () => void worker.terminate() };
};

/** Threads start with their first job. A blob may be backed by a file, which Node cannot pass to a thread. */
function nodeParser(): Parser {
  const thread = new ThreadParser(startThread);
  const local = inThreadParser(openNodeBytes);
  return {
    async run(job, onProgress, signal) {
      const location = await withKnownCredentials(job.location);
      // A thread would not hear of an abort that came meanwhile.
      return (isInBlob(location) || signal.aborted ? local : thread).run({ ...job, location }, onProgress, signal);
    },
    async readTrace(job, ...rest) {
      const location = await withKnownCredentials(job.location);
      return (isInBlob(location) ? local : thread).readTrace({ ...job, location }, ...rest);
    },
    close: () => thread.close(),
  };
}

function isInBlob(location: Location): boolean {
  return location.kind === 'gzip' ? isInBlob(location.packed) : location.kind === 'blob';
}

export function nodePool(threads = Math.min(MAX_PARSERS, availableParallelism())): ParserPool {
  return new ParserPool(Array.from({ length: threads }, nodeParser));
}
