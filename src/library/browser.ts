import { inThreadParser, ParserPool } from '../engine/ingest/parser-pool';
import { hostedSource } from '../sources/hosts/hosted';
import { openBytes } from '../sources/open-bytes';
import { loadLogdirOn } from './load-logdir';
import type * as Api from './node';
import type { Platform } from './platform';
import { readEventsOn } from './read-events';
import { readSummariesOn } from './read-summaries';

export { EventReadingError } from './event-reading-error';

/** It parses on the calling thread, since a worker's entry would tie the library to one bundler. */
const BROWSER: Platform = {
  sourceAt: (address) => hostedSource(address, { baseUrl: globalThis.location?.href }),
  openBytes,
  pool: () => new ParserPool([inThreadParser(openBytes)]),
};

export const readEvents: typeof Api.readEvents = (file, options) => readEventsOn(BROWSER, file, options);
export const readSummaries: typeof Api.readSummaries = (logdir, options) => readSummariesOn(BROWSER, logdir, options);
export const loadLogdir: typeof Api.loadLogdir = (logdir, options) => loadLogdirOn(BROWSER, logdir, options);
