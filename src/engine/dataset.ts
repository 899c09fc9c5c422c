import { buildCatalog } from '../model/build-catalog';
import { buildRuns, type Job, type LogdirFiles } from '../model/build-runs';
import type { ArtifactEntry, Catalog, TagEntry } from '../model/catalog';
import { joinResumed } from '../model/joined-runs';
import type { Run } from '../model/run';
import { idAt } from '../model/run-id';
import { sizeOf, stampOf } from '../sources/source';
import type { OpenArtifact } from './artifact-bytes';
import type { Logdir } from './ingest/logdir';

export interface NamedLogdir {
  logdir: Logdir;
  /** Unique among the open logdirs, which the logdir's own name need not be. */
  name: string;
  place: number;
}

/** The runs of some logdirs. Their points keep growing; a new run or tag calls for a new dataset. */
export class Dataset {
  readonly runs: Run[];
  readonly groups: Job[];
  /** The same logs with resumed runs not joined: a run for each folder. */
  readonly apart: Dataset;
  /** The artifacts that a panel can draw, by id. */
  readonly artifacts: ReadonlyMap<string, OpenArtifact & { entry: ArtifactEntry }>;
  private readonly byId: Map<string, Run>;
  private builtJoined: Dataset | undefined;
  private builtCatalog: Catalog | undefined;
  private builtScalarTags: Map<string, TagEntry> | undefined;

  constructor(
    readonly logdirs: readonly NamedLogdir[],
    private readonly ranksFromTags: boolean,
    apart?: Dataset,
  ) {
    this.apart = apart ?? this;
    ({ runs: this.runs, groups: this.groups } = apart
      ? joinResumed(apart.runs, apart.groups, apart.catalog.resumes)
      : buildRuns(filesOf(logdirs), { ranksFromTags }));
    this.byId = new Map(this.runs.map((run) => [run.id, run]));
    this.artifacts = apart?.artifacts ?? new Map(logdirs.flatMap(artifactsOf).map((each) => [each.entry.id, each]));
  }

  get catalog(): Catalog {
    const descriptions = (): Map<string, string> =>
      new Map(this.logdirs.flatMap(({ logdir }) => [...logdir.descriptions]));
    const artifacts = (): ArtifactEntry[] => [...this.artifacts.values()].map(({ entry }) => entry);
    return (this.builtCatalog ??= buildCatalog(this.runs, this.groups, descriptions(), artifacts()));
  }

  /** The same logs, where a run that was resumed into new folders is one. */
  get joined(): Dataset {
    if (this.apart !== this || this.catalog.resumes.length === 0) return this;
    return (this.builtJoined ??= new Dataset(this.logdirs, this.ranksFromTags, this));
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

function artifactsOf({ logdir, name, place }: NamedLogdir): (OpenArtifact & { entry: ArtifactEntry })[] {
  const drawn = logdir.listing.artifacts?.filter(({ role }) => role !== 'undrawn') ?? [];
  return drawn.map((artifact) => {
    const { path, role, embeddings, checkpoint, problem } = artifact;
    const facts = { id: idAt(place, path), logdir: name, bytes: sizeOf(artifact), stamp: stampOf(artifact) };
    return { artifact, logdir, entry: { ...facts, path, role, embeddings, checkpoint, problem } };
  });
}

function filesOf(logdirs: readonly NamedLogdir[]): LogdirFiles[] {
  return logdirs.flatMap(({ name, place, logdir }) => {
    const own = logdir.runFiles;
    return logdir.files.size > 0 || own.projectors?.length ? { ...own, name, place } : [];
  });
}
