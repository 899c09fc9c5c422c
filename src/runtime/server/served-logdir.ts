import { type Manifest, manifestOf } from '../../sources/hosts/manifest';
import { diskSource } from '../../sources/local/disk';
import { failureOf, type Listing, type Location, type Source } from '../../sources/source';

/** A logdir on disk as the server shows it. Only a path that its listing holds ever leads to a file. */
export class ServedLogdir {
  private readonly source: Source;
  private locations = new Map<string, Location>();
  private underWay: Promise<Listing> | undefined;

  constructor(
    path: string,
    private readonly name: string | undefined,
    private readonly pollSeconds: number,
  ) {
    this.source = diskSource(path, { leavesPacked: 'gzip' });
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
    const listing = await this.source.list(new AbortController().signal).catch((error: unknown): Listing => {
      const failure = failureOf(error);
      // A job that has not started has no logdir yet.
      const failures = failure.kind === 'not-found' ? [] : [{ path: this.source.name, failure }];
      return { files: [], companions: [], failures };
    });
    this.locations = new Map(listing.files.map(({ path, location }) => [path, location]));
    return listing;
  }
}
