import { LRUCache } from 'lru-cache';
import { type ExploredGraph, exploreGraph } from '../../analysis/graph/explored';
import { type BoxDetails, detailsOf, type Mentions, searchGraph } from '../../analysis/graph/look-up';
import { pictureOf } from '../../analysis/graph/picture';
import type { GraphPicture } from '../../analysis/graph/picture-types';
import { idOfGraph } from '../../model/graphs';
import type { GraphQuery } from '../../protocol/graphs';
import { type ArgsOf, refuse } from '../../protocol/requests';
import type { Dataset } from '../dataset';
import type { MediaIndex } from '../media-bytes';
import { inSlices, unlessAborted } from '../slices';
import { graphsOf } from './graphs';

/** A decoded graph can take some hundred megabytes, so few are kept, and only while someone looks at them. */
const KEPT = { max: 3, ttl: 300_000, ttlAutopurge: true, updateAgeOnGet: true };

/** Decodes a graph when it is first asked about. */
export class GraphQueries {
  private readonly kept = new LRUCache<string, Promise<ExploredGraph>>(KEPT);

  constructor(private readonly media: MediaIndex) {}

  async picture(dataset: Dataset, query: ArgsOf<'graphPicture'>, signal: AbortSignal): Promise<GraphPicture> {
    return inSlices(pictureOf(await this.explored(dataset, query, signal), query.scopes), signal);
  }

  async search(dataset: Dataset, query: ArgsOf<'graphSearch'>, signal: AbortSignal): Promise<Mentions> {
    return inSlices(searchGraph(await this.explored(dataset, query, signal), query.text), signal);
  }

  async details(dataset: Dataset, query: ArgsOf<'graphDetails'>, signal: AbortSignal): Promise<BoxDetails | null> {
    return detailsOf(await this.explored(dataset, query, signal), query.name);
  }

  private explored(dataset: Dataset, { run, id, showsAll }: GraphQuery, signal: AbortSignal): Promise<ExploredGraph> {
    const graphs = dataset.runsWith([run]).flatMap(graphsOf);
    const { file, item } =
      graphs.find((each) => idOfGraph(each) === id) ?? refuse('outdated', 'The graph is no longer there.');
    const key = [file.id, id, showsAll].join();
    let exploring = this.kept.get(key);
    if (!exploring) {
      // No one query's signal may end it, since others wait for it too.
      const bytes = this.media.bytesOf(file, item.files[0]);
      exploring = bytes.then((own) => inSlices(exploreGraph(item.source, own, showsAll)));
      this.kept.set(key, exploring);
      exploring.catch(() => this.kept.delete(key));
    }
    return unlessAborted(exploring, signal);
  }
}
