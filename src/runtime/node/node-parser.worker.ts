import { parentPort } from 'node:worker_threads';
import { serveParseJobs } from '../../engine/ingest/thread-parser';
import { openNodeBytes } from '../../sources/local/open-node-bytes';

const receive = serveParseJobs(openNodeBytes, (message, transfer) => parentPort?.postMessage(message, transfer));
parentPort?.on('message', receive);
