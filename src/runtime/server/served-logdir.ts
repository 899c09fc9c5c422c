import pLimit from 'p-limit';
import type { Mount } from '../../engine/service/mounts';
import type { Storage } from '../../engine/storage/shelf';
import { startsAsStored } from '../../segments/encoding';
import { passedOn } from '../../sources/artifacts/artifact';
import { isIndexFile } from '../../sources/event-files';
import { type Manifest, manifestOf } from '../../sources/hosts/manifest';
import { openNodeBytes } from '../../sources/local/open-node-bytes';
import { whyWithheld, worthReporting } from '../../sources/log-content';
import { readRange } from '../../sources/open-bytes';
import { type Failure, type FileEntry, type Listing, type Location, type Source, stampOf } from '../../sources/source';
import { listingAfter, servedSource } from './served-source';

const PARALLEL_CHECKS = 16;
const { signal: NEVER } = new AbortController();

interface Verdict {
  stamp: string;
  /** Undefined if the file may be sent. */
  refusal: Failure | undefined;
}

/**
 * A logdir as the routes under `/logs/` show it. A file is sent only if the listing has its path, and its content is
 * that of a log, an artifact or an index.
 */
export class ServedLogdir {
  private readonly source: Source;
  private files = new Map<string, FileEntry>();
  /** By path, so that a poll reads only the files that have changed. */
  private verdicts = new Map<string, Verdict>();
  private underWay: Promise<Listing> | undefined;

  constructor(
    private readonly logdir: string,
    private readonly name: string | undefined,
    private readonly pollSeconds: number,
    private readonly storage?: Storage,
  ) {
    this.source = servedSource(logdir, pollSeconds, { leavesPacked: 'gzip' });
  }

  /** For the server's own engine, which reads the files directly. */
  get mount(): Mount {
    const source = (): Source => servedSource(this.logdir, this.pollSeconds);
    return { source, options: { name: this.name, storage: this.storage } };
  }

  async manifest(): Promise<Manifest> {
    const listing = await this.list();
    const { name, pollSeconds = 0 } = this.source;
    return manifestOf(listing, { name: this.name ?? name, live: { pollSeconds } });
  }

  async locate(path: string): Promise<Location | undefined> {
    if (!this.files.has(path)) await this.list();
    const file = this.files.get(path);
    // Since the listing, an empty file may have been filled, or a link may have taken its place.
    return file && !(await refusalOf(file)) ? file.location : undefined;
  }

  /** Requests that come together share one listing. */
  private list(): Promise<Listing> {
    return (this.underWay ??= this.listAfresh().finally(() => (this.underWay = undefined)));
  }

  private async listAfresh(): Promise<Listing> {
    const listing = await this.source.list(NEVER).catch((error: unknown) => listingAfter(error, this.source));
    const all = [...listing.files, ...passedOn(listing.artifacts), ...(listing.index ?? [])];
    const verdicts = await pLimit(PARALLEL_CHECKS).map(all, (file) => this.verdictOn(file));
    this.verdicts = new Map(all.map(({ path }, at) => [path, verdicts[at]]));
    const isSent = ({ path }: FileEntry): boolean => !this.verdicts.get(path)?.refusal;
    this.files = new Map(all.filter(isSent).map((file) => [file.path, file]));
    const withheld = [...this.verdicts].flatMap(([path, { refusal }]) => (refusal ? [{ path, failure: refusal }] : []));
    const index = listing.index?.filter(isSent);
    return {
      ...listing,
      files: listing.files.filter(isSent),
      artifacts: listing.artifacts?.filter(({ path, role }) => role === 'undrawn' || this.files.has(path)),
      failures: [...listing.failures, ...worthReporting(withheld)],
      index: index?.length ? index : undefined,
    };
  }

  private async verdictOn(file: FileEntry): Promise<Verdict> {
    const [stamp, known] = [`${stampOf(file)} ${file.changedMs}`, this.verdicts.get(file.path)];
    if (known?.stamp === stamp) return known;
    // A file that cannot be read stays listed, and whoever asks for it is told why.
    return refusalOf(file).then(
      (refusal) => ({ stamp, refusal }),
      () => ({ stamp: '', refusal: undefined }),
    );
  }
}

async function refusalOf(file: FileEntry): Promise<Failure | undefined> {
  if (!isIndexFile(file.path)) return whyWithheld(openNodeBytes, file, NEVER);
  if (startsAsStored(await readRange(openNodeBytes, file.location, { start: 0, end: 8 }, NEVER))) return undefined;
  return { kind: 'not-a-log', cause: 'It is no part of an index.', cure: 'Remove it.' };
}
