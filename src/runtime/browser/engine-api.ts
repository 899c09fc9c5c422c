import { proxy } from 'comlink';
import { Engine } from '../../engine/engine';
import type { TableOptions } from '../../engine/export/table';
import { findInGroups, type RunFinding } from '../../engine/findings/search';
import type { FollowSettings } from '../../engine/ingest/follower';
import type { ChosenDirs, LogdirOptions } from '../../engine/ingest/logdir';
import type { ParserPool } from '../../engine/ingest/parser-pool';
import { Queries } from '../../engine/queries/queries';
import type { FileRow } from '../../engine/status';
import { type Grouping, groupRuns } from '../../model/grouping';
import { BlobBuilder } from '../../sources/archives/blob-builder';
import type { HostedOptions } from '../../sources/hosts/hosted';
import { type DroppedFile, droppedSource } from '../../sources/local/dropped';
import { openBytes } from '../../sources/open-bytes';
import { failureOf, type Source } from '../../sources/source';
import { type Update, Updates } from './updates';

/** What the engine asks of the page, which alone can hold dropped entries. */
export interface PageApi {
  update(update: Update): void;
  /** Hands the files to `take`, a few at a time. */
  listDrop(dropId: number, take: (files: DroppedFile[]) => void): Promise<void>;
  renewDrop(dropId: number, path: string): Promise<File | undefined>;
}

export type Origin =
  | { kind: 'drop'; dropId: number; name: string; areLoose: boolean; canRenew: boolean }
  | ({ kind: 'hosted'; address: string } & HostedOptions);

/** Neither is set if it was cancelled. */
export interface Saved {
  blob?: Blob;
  failure?: string;
}

/** The engine as the page sees it, across a thread boundary. */
export class EngineApi {
  readonly queries: Queries;
  private readonly engine: Engine;
  private readonly updates: Updates;

  private page: PageApi | undefined;
  private search: AbortController | undefined;
  private saving: AbortController | undefined;

  constructor(pool: ParserPool) {
    this.engine = new Engine({ pool, openBytes, follows: true, onChange: (change) => this.updates.notice(change) });
    this.queries = new Queries(this.engine);
    this.updates = new Updates(this.engine, (update) => {
      this.queries.dropStale();
      this.page?.update(update);
    });
  }

  connect(page: PageApi): void {
    this.page = page;
  }

  /** Returns the logdir's id, once an update that lists it is on its way. */
  async open(origin: Origin, options: LogdirOptions): Promise<number> {
    const { id } = this.engine.open(await this.sourceOf(origin), options);
    this.updates.flush();
    return id;
  }

  async reload(id: number, { origin, chosen }: { origin?: Origin; chosen?: ChosenDirs } = {}): Promise<void> {
    void this.engine.reload(id, { source: origin && (await this.sourceOf(origin)), chosen });
    this.updates.flush();
  }

  cancel(): void {
    this.engine.cancel();
  }

  remove(id: number): void {
    this.search?.abort();
    this.engine.remove(id);
    this.updates.flush();
  }

  setFollowing(settings: FollowSettings): void {
    this.engine.setFollowing(settings);
  }

  setRanksFromTags(isOn: boolean): void {
    this.engine.setRanksFromTags(isOn);
  }

  fileRows(): FileRow[] {
    return this.engine.fileRows();
  }

  /** A newer search ends an older one, which then gives undefined. */
  findings(grouping: Grouping): Promise<RunFinding[] | undefined> {
    this.search?.abort();
    this.search = new AbortController();
    return findInGroups(this.engine, groupRuns(this.engine.dataset.catalog, grouping), this.search.signal);
  }

  table(options: TableOptions, onProgress: (share: number) => void): Promise<Saved> {
    let reported = 0;
    const report = (share: number): void => void (share - reported >= 0.01 && onProgress((reported = share)));
    const type = options.format === 'csv' ? 'text/csv' : 'application/vnd.apache.parquet';
    return this.save(type, async (signal) =>
      (await import('../../engine/export/table')).exportTable(this.engine, options, report, signal),
    );
  }

  /** The one-file page, with the event files of some runs. */
  snapshot(template: string, runs: string[], view: string): Promise<Saved> {
    const wanted = new Set(
      this.engine.dataset.runsNamed(runs).flatMap(({ parts }) => parts.map(({ file }) => file.id)),
    );
    return this.save('text/html', async (signal) => {
      const logdirs = this.engine.logdirs.map(async ({ name, files, source }) => {
        const own = [...files.values()].filter(({ id }) => wanted.has(id));
        // A dropped file that has grown since it was read can no longer be opened.
        return {
          name,
          files: await Promise.all(own.map(async ({ path, entry }) => (await source.renew?.(path)) ?? entry)),
        };
      });
      return (await import('../../sources/local/snapshot')).writeSnapshot(
        template,
        await Promise.all(logdirs),
        view,
        openBytes,
        signal,
      );
    });
  }

  cancelSaving(): void {
    this.saving?.abort();
  }

  private async save(
    type: string,
    chunksOf: (signal: AbortSignal) => Promise<AsyncIterable<Uint8Array>>,
  ): Promise<Saved> {
    this.cancelSaving();
    const { signal } = (this.saving = new AbortController());
    const builder = new BlobBuilder();
    try {
      for await (const chunk of await chunksOf(signal)) builder.add(chunk);
      return { blob: new Blob([builder.build()], { type }) };
    } catch (error) {
      const { cause, cure } = failureOf(error);
      return signal.aborted ? {} : { failure: `${cause} ${cure}` };
    }
  }

  private async sourceOf(origin: Origin): Promise<Source> {
    if (origin.kind === 'drop') {
      const { dropId, name, areLoose, canRenew } = origin;
      const list = async (): Promise<DroppedFile[]> => {
        const files: DroppedFile[] = [];
        await this.page?.listDrop(
          dropId,
          proxy((some) => void files.push(...some)),
        );
        return files;
      };
      const renew = async (path: string): Promise<File | undefined> => this.page?.renewDrop(dropId, path);
      return droppedSource({ name, areLoose, list, renew: canRenew ? renew : undefined });
    }
    try {
      return (await import('../../sources/hosts/hosted')).hostedSource(origin.address, origin);
    } catch (error) {
      // An address that makes no sense fails as a listing does, so that one path reports both.
      return { name: 'that address', pollSeconds: undefined, list: () => Promise.reject(error) };
    }
  }
}
