import { ParserPool } from '../../engine/ingest/parser-pool';
import { type StartThread, ThreadParser } from '../../engine/ingest/thread-parser';
import { exposeEngine } from './engine-api';

/** Past this, the disk and the engine's own thread are the limit. */
const MAX_PARSERS = 8;

const startThread: StartThread = (onMessage, onDeath) => {
  const worker = new Worker(new URL('./parser.worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = (event) => onMessage(event.data);
  worker.onmessageerror = () => onDeath('it ran out of memory');
  worker.onerror = (event) => {
    event.preventDefault();
    onDeath(event.message || 'its script did not load');
  };
  return { post: (message) => worker.postMessage(message), terminate: () => worker.terminate() };
};

const count = Math.min(MAX_PARSERS, navigator.hardwareConcurrency);
const parsers = Array.from({ length: count }, () => new ThreadParser(startThread));
for (const parser of parsers) parser.start();
exposeEngine(new ParserPool(parsers));
