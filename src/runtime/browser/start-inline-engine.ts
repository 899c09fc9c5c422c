import InlineEngine from './inline-engine.worker?worker&inline';

/** Takes the place of `start-engine.ts` in the snapshot's build. */
export function startEngine(): Worker {
  return new InlineEngine();
}
