import { openNodeBytes } from '../sources/local/open-node-bytes';
import { nodeSource } from '../sources/node-source';
import { libraryPool } from './library-pool';
import { loadLogdirOn } from './load-logdir';
import type { Platform } from './platform';
import { readEventsOn } from './read-events';
import { readSummariesOn } from './read-summaries';
import type {
  FileInput,
  LoadedLogdir,
  LoadOptions,
  LogdirInput,
  RawEvent,
  ReadOptions,
  Summary,
  SummaryOptions,
  SummaryType,
} from './types';

export { EventReadingError } from './event-reading-error';
export { Logger } from './logger';
export type * from './types';

const NODE: Platform = { sourceAt: nodeSource, openBytes: openNodeBytes, pool: libraryPool };

/** The events of one file or stream, in the order written. */
export function readEvents(file: FileInput, options?: ReadOptions): AsyncGenerator<RawEvent, void> {
  return readEventsOn(NODE, file, options);
}

/** A logdir's summaries, file by file, with runs and tags as the page names them. Memory stays constant. */
export function readSummaries<Type extends SummaryType = 'scalar'>(
  logdir: LogdirInput,
  options?: SummaryOptions<Type>,
): AsyncGenerator<Summary<Type>, void> {
  return readSummariesOn(NODE, logdir, options);
}

/** Holds a logdir's scalars in memory, as columns. */
export function loadLogdir(logdir: LogdirInput, options?: LoadOptions): Promise<LoadedLogdir> {
  return loadLogdirOn(NODE, logdir, options);
}
