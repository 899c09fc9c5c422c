import type { Mount } from '../../engine/service/mounts';
import type { Storage } from '../../engine/storage/shelf';
import { type Manifest, manifestOf } from '../../sources/hosts/manifest';
import { diskSource } from '../../sources/local/disk';
import { failureOf, type Listing, type Location, type Source } from '../../sources/source';

/** A logdir on disk as the server shows it. Only a path that its listing holds ever leads to a file. */
export class ServedLogdir {
  private readonly source: Source;
  private locations = new Map<string, Location>();
  private underWay: Promise<Listing> | undefined;

  constructor(
    private readonly path: string,
    private readonly name: string | undefined,
    private readonly pollSeconds: number,
    private readonly storage?: Storage,
  ) {
    this.source = diskSource(path, { leavesPacked: 'gzip' });
  }

  /** For the server's own engine, which reads the disk directly. */
  get mount(): Mount {
    const source = (): Source => {
      const disk = diskSource(this.path);
      return {
        get name() {
          return disk.name;
        },
        pollSeconds: this.pollSeconds || undefined,
        followsByDefault: true,
        list: (signal, ...rest) =>
          disk.list(signal, ...rest).catch((error: unknown) => (signal.throwIfAborted(), listingAfter(error, disk))),
      };
    };
    return { source, options: { name: this.name, storage: this.storage } };
  }

  async manifest(): Promise<Manifest> {
    const listing = await this.list();
    return manifestOf(listing, { name: this.name ?? this.source.name, live: { pollSeconds: this.pollSeconds } });
  }

  async locate(path: string): Promise<Location | undefined> {
    if (!this.locations.has(path)) await this.list();
    return this.locations.get(path);
  }

  /** Requests that come together share one walk of the disk. */
  private list(): Promise<Listing> {
    return (this.underWay ??= this.listAfresh().finally(() => (this.underWay = undefined)));
  }

  private async listAfresh(): Promise<Listing> {
    const listing = await this.source
      .list(new AbortController().signal)
      .catch((error: unknown) => listingAfter(error, this.source));
    this.locations = new Map(
      [...listing.files, ...(listing.index ?? [])].map(({ path, location }) => [path, location]),
    );
    return listing;
  }
}

function listingAfter(error: unknown, { name }: Source): Listing {
  const failure = failureOf(error);
  // A job that has not started has no logdir yet.
  return { files: [], companions: [], failures: failure.kind === 'not-found' ? [] : [{ path: name, failure }] };
}
