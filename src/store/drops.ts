import type { Drop } from '../sources/local/dropped';

/** By the key of what was opened. They stay on the page's thread, since entries cannot be sent to a worker. */
export const drops = new Map<number, Drop>();
