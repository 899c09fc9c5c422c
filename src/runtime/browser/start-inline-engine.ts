import { readBlobsFor } from './blob-relay';
import InlineEngine from './inline-engine.worker?worker&inline';

/** Takes the place of `start-engine.ts` in the snapshot's build. */
export function startEngine(): Worker {
  const worker = new InlineEngine();
  readBlobsFor(worker);
  return worker;
}
