import { type JobFacts, type JobStatus, statusesOf } from '../../analysis/jobs/status';
import type { Grouping } from '../../model/grouping';
import type { RunFinding } from '../../protocol/changes';
import { SourceError } from '../../sources/source';
import type { Collection } from '../collection';
import { fingerprintOf } from '../fingerprint';
import { spareTurn } from '../query-priority';
import { inSlices } from '../slices';
import { FindingsSearch } from './search';

/** Findings over a job that keeps changing are looked for at most this share of the time. */
const SEARCH_SHARE = 0.2;
const RETRY_MS = 10_000;

/** Keeps the findings of one collection, under one grouping, up with its data and with the clock. */
export class FindingsWatch {
  /** Null before the first search has ended, and while a load is cut short, which says nothing about the job. */
  findings: RunFinding[] | null = null;
  /** A fingerprint of `findings`. */
  stamp = 0;
  private readonly search = new FindingsSearch();
  private searchedRevision = -1;
  /** By logdir, in seconds since the Unix epoch: the findings and jobs take in all that was written before. */
  private readUpTo = new Map<string, number>();
  private restsUntilMs = 0;
  private underWay: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly collection: Collection,
    private readonly grouping: Grouping,
    private readonly signal: AbortSignal,
  ) {}

  /** How long until there is reason to search again. Zero or less means now. */
  get waitMs(): number {
    return this.isBehind ? this.restsUntilMs - performance.now() : 1000 * this.search.staleAt - Date.now();
  }

  /** Whether a search is still to come, also if nothing more is written. */
  get isBehind(): boolean {
    return this.searchedRevision !== this.collection.revision;
  }

  get isSearching(): boolean {
    return this.underWay !== undefined;
  }

  /** Null whenever `findings` is. A job counts as silent only up to the time when its logs were last read. */
  jobs(silenceSeconds?: number): JobStatus[] | null {
    if (!this.isBehind && !this.isSearching) this.readUpTo = readUpToIn(this.collection);
    const nowOf = ({ logdir, lastWallTime }: JobFacts): number => this.readUpTo.get(logdir) ?? lastWallTime;
    return this.findings && statusesOf(this.search.jobs, nowOf, silenceSeconds);
  }

  /** Starts a search if one is due. Gives the one under way, which never rejects: its error is thrown by the next call. */
  update(): Promise<void> | undefined {
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure.error;
    if (!this.underWay && this.waitMs <= 0) {
      this.underWay = this.searchAfresh()
        .catch((error: unknown) => {
          // The segments lie on a host that is down. It may come back, so the search is tried again later.
          if (error instanceof SourceError)
            [this.searchedRevision, this.restsUntilMs] = [-1, performance.now() + RETRY_MS];
          else this.failure = { error };
        })
        .finally(() => (this.underWay = undefined));
    }
    return this.underWay;
  }

  private async searchAfresh(): Promise<void> {
    const { revision, dataset, members } = this.collection;
    const startMs = performance.now();
    const readUpTo = readUpToIn(this.collection);
    const isFirst = this.findings === null;
    this.searchedRevision = revision;
    if (members.some(({ load }) => load.logdir.wasCancelled)) {
      [this.findings, this.stamp, this.search.staleAt] = [null, 0, Infinity];
      return;
    }
    // The poll that started this search is answered first.
    await spareTurn();
    this.findings = await inSlices(
      this.search.search(dataset, this.grouping, Date.now() / 1000),
      this.signal,
      spareTurn,
    );
    this.readUpTo = readUpTo;
    this.stamp = fingerprintOf(this.findings);
    // The first search takes in every group, and so says nothing of what the next will cost.
    this.restsUntilMs = isFirst ? 0 : startMs + (performance.now() - startMs) / SEARCH_SHARE;
  }
}

function readUpToIn({ dataset }: Collection): Map<string, number> {
  return new Map(dataset.logdirs.map(({ name, logdir }) => [name, (logdir.syncedAtMs ?? Date.now()) / 1000]));
}
