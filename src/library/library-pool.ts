import { existsSync } from 'node:fs';
import { inThreadParser, ParserPool } from '../engine/ingest/parser-pool';
import { nodePool, PARSER_ENTRY } from '../runtime/node/node-pool';
import { openNodeBytes } from '../sources/local/open-node-bytes';

let hasWarned = false;

/**
 * Parser threads start from a file beside the library's. A program that bundles the library into one file lacks it, and
 * must still work, so there the calling thread parses. The command and the server have no such case.
 */
export function libraryPool(): ParserPool {
  if (existsSync(PARSER_ENTRY)) return nodePool();
  if (!hasWarned)
    process.emitWarning(
      'Rankboard was bundled without its parser threads, so loadLogdir parses on the calling thread. To use every core, mark "rankboard" as external in your bundler.',
      { code: 'RANKBOARD_ONE_THREAD' },
    );
  hasWarned = true;
  return new ParserPool([inThreadParser(openNodeBytes)]);
}
