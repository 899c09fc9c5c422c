import type { DroppedFile } from '../sources/local/dropped';

/** Local files that stand as one logdir. They stay on the page's thread, since entries cannot be sent to a worker. */
export interface Drop {
  name: string;
  /** Picked singly, and not as a folder. */
  areLoose: boolean;
  list(): Promise<DroppedFile[]>;
  /** Gets a fresh `File` for one that has grown, where the browser can. */
  renew?(path: string): Promise<File | undefined>;
}

/** By the key of what was opened. */
export const drops = new Map<number, Drop>();
