import { buildRuns } from '../model/build-runs';
import { buildCatalog, type Catalog } from '../model/catalog';
import { type Line, resolveLine } from '../model/line';
import type { RankGroup } from '../model/rank-groups';
import { type Run, scalarPartsOf } from '../model/run';
import type { Logdir } from './ingest/logdir';

/** The runs of all open logdirs. Their points keep growing; a new run or tag calls for a new dataset. */
export class Dataset {
  readonly runs: Run[];
  readonly groups: RankGroup[];
  private readonly byName: Map<string, Run>;
  private builtCatalog: Catalog | undefined;

  constructor(
    private readonly logdirs: readonly Logdir[],
    ranksFromTags: boolean,
  ) {
    const withData = logdirs
      .filter((logdir) => logdir.files.size > 0)
      .map(({ name, files }) => ({
        name,
        files: [...files.values()].filter((file) => file.standsForRun),
      }));
    ({ runs: this.runs, groups: this.groups } = buildRuns(withData, { ranksFromTags }));
    this.byName = new Map(this.runs.map((run) => [run.name, run]));
  }

  get catalog(): Catalog {
    const descriptions = (): Map<string, string> => new Map(this.logdirs.flatMap((logdir) => [...logdir.descriptions]));
    return (this.builtCatalog ??= buildCatalog(this.runs, this.groups, descriptions()));
  }

  /** Leaves out names that it does not know: a query can be older than the data. */
  runsNamed(names: readonly string[]): Run[] {
    return names.map((name) => this.byName.get(name)).filter((run) => run !== undefined);
  }
}

export function buildLine(run: Run, tag: string): Line | undefined {
  const parts = scalarPartsOf(run, tag);
  return parts.length > 0 ? resolveLine(parts) : undefined;
}
