import { expose, proxy } from 'comlink';
import type { ParserPool } from '../../engine/ingest/parser-pool';
import type { Mount } from '../../engine/service/mounts';
import { EngineService } from '../../engine/service/service';
import type { MediaHandle } from '../../protocol/items';
import {
  type DownloadName,
  type EngineRequest,
  type Progress,
  type QueryName,
  type Refusal,
  refusalOf,
} from '../../protocol/requests';
import { BlobBuilder } from '../../sources/archives/blob-builder';
import type { HostedOptions } from '../../sources/hosts/hosted';
import { type Drop, type DroppedFile, droppedSource, type Lacks } from '../../sources/local/dropped';
import { openBytes } from '../../sources/open-bytes';
import type { Source } from '../../sources/source';

/** What the engine asks of the page, which alone can hold dropped entries. */
export interface PageApi {
  /** Hands the files to `take`, a few at a time, as they are found. */
  listDrop(key: string, take: (files: DroppedFile[]) => void): Promise<Lacks | undefined>;
  renewDrop(key: string, path: string): Promise<File | undefined>;
  snapshotTemplate(): Promise<string>;
}

export type Origin =
  | { kind: 'drop'; name: string; areLoose: boolean; canRenew: boolean }
  | ({ kind: 'hosted'; address: string } & HostedOptions);

export type MountOptions = Mount['options'];

/** An error loses its fields on the way through a port, so a refusal travels as a value. */
export type Outcome<Value> = { value: Value } | { refusal: Refusal };

/**
 * How many files of a hosted index are checked at first. A check is two requests, which the first screen waits for. The
 * ranks of a job grow together, so a few show whether any has.
 */
const MAX_HOSTED_CHECKS = 16;

/** The worker's end of the port. A request has a number, by which the page can abort it. */
export class EngineApi {
  private readonly service: EngineService;
  private readonly underWay = new Map<number, AbortController>();
  private page: PageApi | undefined;
  /** The last mount or unmount. Requests wait for it, since making a source may load code. */
  private mounting: Promise<void> = Promise.resolve();

  constructor(pool: ParserPool) {
    const snapshotTemplate = async (): Promise<string> => (await this.page?.snapshotTemplate()) ?? '';
    this.service = new EngineService({
      pool,
      openBytes,
      hasOneClient: true,
      snapshotTemplate,
      maxHostedChecks: MAX_HOSTED_CHECKS,
    });
  }

  connect(page: PageApi): void {
    this.page = page;
  }

  mount(key: string, origin: Origin, options: MountOptions): void {
    this.mounting = this.mounting.then(async () =>
      this.service.mounts.add(key, { source: await this.sourceOf(key, origin), options }),
    );
  }

  unmount(key: string): void {
    this.mounting = this.mounting.then(() => this.service.mounts.remove(key));
  }

  cancel(): void {
    this.service.engine.cancel();
  }

  ask(id: number, name: QueryName, request: EngineRequest<QueryName>): Promise<Outcome<unknown>> {
    return this.run(id, (signal) => this.service.ask(name, request, signal));
  }

  download(
    id: number,
    name: DownloadName,
    request: EngineRequest<DownloadName>,
    onProgress: (progress: Progress) => void,
  ): Promise<Outcome<Blob>> {
    let reported = 0;
    const report = (share: number): void =>
      void (share - reported >= 0.01 && onProgress({ share: (reported = share) }));
    return this.run(id, async (signal) => {
      const builder = new BlobBuilder();
      for await (const chunk of await this.service.download(name, request, signal, report)) builder.add(chunk);
      return builder.build();
    });
  }

  media(id: number, handle: MediaHandle): Promise<Outcome<Uint8Array<ArrayBuffer>>> {
    return this.run(id, (signal) => this.service.media.read(handle, signal));
  }

  abort(id: number): void {
    this.underWay.get(id)?.abort();
  }

  private async run<Value>(id: number, work: (signal: AbortSignal) => Promise<Value>): Promise<Outcome<Value>> {
    const controller = new AbortController();
    this.underWay.set(id, controller);
    try {
      await this.mounting;
      controller.signal.throwIfAborted();
      return { value: await work(controller.signal) };
    } catch (error) {
      return { refusal: refusalOf(error) };
    } finally {
      this.underWay.delete(id);
    }
  }

  private async sourceOf(key: string, origin: Origin): Promise<() => Source> {
    if (origin.kind === 'drop') {
      const { name, areLoose, canRenew } = origin;
      let lacks: Lacks | undefined;
      const list: Drop['list'] = async (onFound) => {
        const files: DroppedFile[] = [];
        const take = (some: DroppedFile[]): void => {
          files.push(...some);
          onFound?.(some);
        };
        lacks = await this.page?.listDrop(key, proxy(take));
        return files;
      };
      const renew = async (path: string): Promise<File | undefined> => this.page?.renewDrop(key, path);
      return () =>
        droppedSource({ name, areLoose, list, lacks: () => lacks ?? {}, renew: canRenew ? renew : undefined });
    }
    try {
      const { hostedSource } = await import('../../sources/hosts/hosted');
      const source = (): Source => hostedSource(origin.address, origin);
      source();
      return source;
    } catch (error) {
      // An address that makes no sense fails as a listing does, so that one path reports both.
      return () => ({ name: 'that address', pollSeconds: undefined, list: () => Promise.reject(error) });
    }
  }
}

/** The page's first message is empty, and the answer tells it that this thread runs. */
export function exposeEngine(pool: ParserPool): void {
  expose(new EngineApi(pool));
  addEventListener('message', () => postMessage(null), { once: true });
}
