import { expose } from 'comlink';
import type { ParserPool } from '../../engine/ingest/parser-pool';
import { EngineApi } from './engine-api';

/** The page's first message is empty, and the answer tells it that this thread runs. */
export function exposeEngine(pool: ParserPool): void {
  expose(new EngineApi(pool));
  addEventListener('message', () => postMessage(null), { once: true });
}
