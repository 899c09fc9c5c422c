import { buildRuns, type Job } from '../model/build-runs';
import { buildCatalog, type Catalog, type TagEntry } from '../model/catalog';
import type { Run } from '../model/run';
import type { Logdir } from './ingest/logdir';

export interface NamedLogdir {
  logdir: Logdir;
  /** Unlike the logdir's own, no other has it. */
  name: string;
  place: number;
}

/** The runs of some logdirs. Their points keep growing; a new run or tag calls for a new dataset. */
export class Dataset {
  readonly runs: Run[];
  readonly groups: Job[];
  private readonly byId: Map<string, Run>;
  private builtCatalog: Catalog | undefined;
  private builtScalarTags: Map<string, TagEntry> | undefined;

  constructor(
    readonly logdirs: readonly NamedLogdir[],
    ranksFromTags: boolean,
  ) {
    const withData = logdirs
      .filter(({ logdir }) => logdir.files.size > 0)
      .map(({ name, place, logdir }) => ({ ...logdir.runFiles, name, place }));
    ({ runs: this.runs, groups: this.groups } = buildRuns(withData, { ranksFromTags }));
    this.byId = new Map(this.runs.map((run) => [run.id, run]));
  }

  get catalog(): Catalog {
    const descriptions = (): Map<string, string> =>
      new Map(this.logdirs.flatMap(({ logdir }) => [...logdir.descriptions]));
    return (this.builtCatalog ??= buildCatalog(this.runs, this.groups, descriptions()));
  }

  get scalarTags(): ReadonlyMap<string, TagEntry> {
    return (this.builtScalarTags ??= new Map(
      this.catalog.tags.filter(({ kind }) => kind === 'scalar').map((tag) => [tag.name, tag]),
    ));
  }

  /** Leaves out ids that it does not know: a query can be older than the data. */
  runsWith(ids: readonly string[]): Run[] {
    return ids.map((id) => this.byId.get(id)).filter((run) => run !== undefined);
  }
}
