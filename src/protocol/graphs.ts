import type { GraphSource } from '../format/decode/summary';

/** A graph, and the runs that wrote one just like it. */
export interface DistinctGraph {
  id: string;
  source: GraphSource;
  tag: string;
  runs: string[];
}

export interface GraphQuery {
  run: string;
  id: string;
  /** Whether constants and the like are drawn too. */
  showsAll: boolean;
}

export interface GraphPictureQuery extends GraphQuery {
  /** Whether a scope is open, by its id, where the user has chosen. */
  scopes: Record<string, boolean>;
}
