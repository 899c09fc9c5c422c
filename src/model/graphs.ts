import { GRAPH_SOURCES } from '../format/decode/summary';
import { type ItemOf, slotOf } from './file-contents';
import type { EventFile } from './run';

/** All graphs of all runs share one panel, which has this for a tag. */
export const GRAPH_TAG = 'Graph';

export interface WrittenGraph {
  file: EventFile;
  item: ItemOf<'graph'>;
}

/** The same for graphs that look alike, in any logdir. */
export const idOfGraph = ({ item }: WrittenGraph): string => `${item.source}-${(item.checksum >>> 0).toString(36)}`;

/** The last graph that the files have in each slot, the most telling source first. */
export function lastGraphsIn(files: readonly EventFile[]): WrittenGraph[] {
  const written = files.flatMap((file) => [...file.contents.graphs.values()].map((item) => ({ file, item })));
  written.sort((a, b) => a.item.wallTime - b.item.wallTime);
  const placeOf = ({ item }: WrittenGraph): number => GRAPH_SOURCES.indexOf(item.source);
  return [...new Map(written.map((graph) => [slotOf(graph.item), graph])).values()].sort(
    (a, b) => placeOf(a) - placeOf(b),
  );
}
