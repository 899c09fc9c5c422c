import { inThreadParser, ParserPool } from '../../engine/ingest/parser-pool';
import { openBytes } from '../../sources/open-bytes';
import { readBlobsThroughPage } from './blob-relay';
import { exposeEngine } from './engine-api';

readBlobsThroughPage();

// A page on disk has no files beside it to start parser threads from, and a snapshot is small.
exposeEngine(new ParserPool([inThreadParser(openBytes)]));
