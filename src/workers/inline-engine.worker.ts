import { expose } from 'comlink';
import { inThreadParser, ParserPool } from '../engine/parsing/parser-pool';
import { openBytes } from '../sources/open-bytes';
import { EngineApi } from './engine-api';

// A page on disk has no files beside it to start parser threads from, and a snapshot is small.
expose(new EngineApi(new ParserPool([inThreadParser(openBytes)])));
