import { serveParseJobs, type ToParser } from '../../engine/ingest/thread-parser';
import { openBytes } from '../../sources/open-bytes';

const receive = serveParseJobs(openBytes, (message, transfer) => postMessage(message, { transfer }));
onmessage = (event: MessageEvent<ToParser>) => receive(event.data);
