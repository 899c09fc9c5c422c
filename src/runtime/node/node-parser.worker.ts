import { parentPort } from 'node:worker_threads';
import { serveParseJobs } from '../../engine/ingest/thread-parser';
import { openNodeBytesBlocking } from '../../sources/local/open-node-bytes';

const receive = serveParseJobs(openNodeBytesBlocking, (message, transfer) =>
  parentPort?.postMessage(message, transfer),
);
parentPort?.on('message', receive);
