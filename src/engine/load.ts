import type { Follower } from './ingest/follower';
import type { Logdir } from './ingest/logdir';
import type { Keeper } from './storage/keeper';

/** One reading of one logdir, under one filter. */
export interface Load {
  readonly logdir: Logdir;
  readonly follower: Follower;
  /** Present where the load has somewhere to write. */
  readonly keeper: Keeper | undefined;
  /** The engine's count of changes when its points last changed, and when its runs or tags last did. */
  revision: number;
  shapeRevision: number;
}
