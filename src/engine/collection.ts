import type { FileRow, LogdirStatus } from '../protocol/changes';
import { Dataset } from './dataset';
import { fileRowsOf } from './file-rows';
import type { Load } from './load';
import { statusOf } from './status';

/** A load as one client sees it. `key` names its logdir in requests, and `place` is its position among those open. */
export interface Member {
  load: Load;
  key: string;
  place: number;
}

/** The loads that a request names, seen as one set of runs. Clients that name the same loads share one. */
export class Collection {
  readonly members: readonly Member[];
  private built: { shapeRevision: number; dataset: Dataset } | undefined;

  constructor(
    members: readonly Member[],
    private readonly ranksFromTags: boolean,
    private readonly joinsResumed = false,
  ) {
    this.members = members.toSorted((a, b) => a.place - b.place);
  }

  /** Rises with every change in the data. */
  get revision(): number {
    return this.members.reduce((latest, { load }) => Math.max(latest, load.revision), 0);
  }

  get dataset(): Dataset {
    const shapeRevision = this.members.reduce((latest, { load }) => Math.max(latest, load.shapeRevision), 0);
    if (this.built?.shapeRevision !== shapeRevision) {
      const logdirs = this.named().map(({ load, name, place }) => ({ logdir: load.logdir, name, place }));
      this.built = { shapeRevision, dataset: new Dataset(logdirs, this.ranksFromTags) };
    }
    return this.joinsResumed ? this.built.dataset.joined : this.built.dataset;
  }

  /** `isLive` is the client's choice of whether to follow. */
  status(isLive?: boolean): LogdirStatus[] {
    return this.named().map(({ load, key, name }) => statusOf(load, key, name, isLive));
  }

  fileRows(): FileRow[] {
    return this.named().flatMap(({ load, key, name }) => fileRowsOf(load.logdir, key, name));
  }

  /** Logdirs with one name are numbered by their places, and not by which was listed first. */
  private named(): (Member & { name: string })[] {
    const taken = new Set<string>();
    return this.members.map((member) => {
      const { name: listedAs, options, source } = member.load.logdir;
      const stem = listedAs || options.name || source.name || 'logs';
      let name = stem;
      for (let copy = 2; taken.has(name); copy++) name = `${stem} (${copy})`;
      taken.add(name);
      return { ...member, name };
    });
  }
}
