import { decodePath, encodePath, isPresigned, parseUrl, shownUrl } from '../address';
import { baseName, isEventFile, MANIFEST_NAME } from '../event-files';
import { RefusalError } from '../http/request';
import { type FailureKind, failureOf, type HostAdvice, SourceError } from '../source';
import { SERVER_CORS_RULES } from './cors-rules';
import { isBinary, isWebPage, type Page, signInError, type Crawl } from './crawl';
import { SIGNED_GCS_ADVICE } from './gcs';
import { type Host, type HostContext, type HostedLogdir, type HostFound, segmentsOf } from './host';
import { type IndexPage, parseIndexPage } from './index-page';
import { ACCEPT_INDEX, type Locate, walkIndexes } from './index-walk';
import { findLoneFile, isNamedAsFile, loneFile, rememberingEventFile, timeIn } from './lone-file';
import { badManifestError, foundInManifest, type Manifest, parseManifest } from './manifest';
import { bucketLogdir, SIGNED_S3_ADVICE } from './s3';

// A web address does not say what it is: a file, a folder that the server lists, a folder with a manifest, or a bucket
// on an S3-compatible store. So each way of reading it is tried in turn, and the first that works is kept for later
// polls. If none does, the error that best explains why is shown.

const ADVICE: HostAdvice = {
  tokenLabel: 'Bearer token',
  takesLogin: true,
  cures: {
    cors: 'Add the rule below to its configuration, or run "rankboard serve" beside the logs. A wrong address can look the same.',
    private:
      'Check the address, or give a password or a token that may read it (in a shell, as user:password@ in the URL, or RANKBOARD_TOKEN).',
  },
  corsRule: SERVER_CORS_RULES,
};
const AN_HOUR_MS = 3_600_000;
/** After these failures, no other way of reading the address would do better. */
const FINAL: FailureKind[] = ['unreachable', 'mixed-content', 'rate-limited', 'limit'];

/** One way of reading an address. It gives undefined if the address is not of its kind. */
type Way = (crawl: Crawl) => Promise<HostFound | undefined>;

/** A signed URL names one file, and any change to it breaks the signature. */
export const presigned: Host = ({ url }, context) => {
  if (!url || !isPresigned(url.search)) return undefined;
  const isGoogle = /(^|\.)storage\.googleapis\.com$/.test(url.hostname);
  const isS3 = /[?&](x-amz-|AWSAccessKeyId)/i.test(url.search);
  const location = {
    kind: 'url',
    url: url.href,
    advice: isGoogle ? SIGNED_GCS_ADVICE : isS3 ? SIGNED_S3_ADVICE : ADVICE,
  } as const;
  if (url.pathname.endsWith('/') || nameOf(url) === MANIFEST_NAME) return new WebLogdir(url, context);
  return {
    name: nameOf(url),
    pollSeconds: 5,
    find: rememberingEventFile((crawl) => findLoneFile(nameOf(url), location, crawl)),
  };
};

/** Any other http or https address: a directory index, a manifest, a file, or a bucket on an S3-compatible store. */
export const web: Host = ({ url }, context) => url && new WebLogdir(url, context);

function nameOf(url: URL): string {
  return baseName(segmentsOf(url).at(-1) ?? '') || url.host;
}

function folderOf(address: string): string {
  return address.replace(/[?#].*/s, '').replace(/\/?$/, '/');
}

class WebLogdir implements HostedLogdir {
  readonly name: string;
  readonly pollSeconds = 5;
  private readonly folderUrl: string;
  private readonly locate: Locate = (url, headers) => this.context.target(url, ADVICE, headers);
  /** The way that worked, so that a poll tries no other. */
  private way: Way | undefined;
  /** What the folder's own address gave, when it was neither an index nor a manifest. */
  private page: { index: IndexPage; reply: Page } | undefined;
  private speaksS3 = false;

  constructor(
    private readonly url: URL,
    private readonly context: HostContext,
  ) {
    this.folderUrl = nameOf(url) === MANIFEST_NAME ? new URL('.', url).href : folderOf(url.href);
    this.name = nameOf(new URL(this.folderUrl));
  }

  async find(crawl: Crawl): Promise<HostFound> {
    const known = await this.way?.(crawl);
    if (known) return known;
    this.page = undefined;
    const errors: unknown[] = [];
    for (const way of this.ways()) {
      try {
        const found = await way(crawl);
        if (!found) continue;
        this.way = way;
        return found;
      } catch (error) {
        if (!(error instanceof SourceError) || FINAL.includes(error.failure.kind)) throw error;
        this.speaksS3 ||= error instanceof RefusalError && /<Error>.*<Code>/s.test(error.body);
        errors.push(error);
      }
    }
    throw this.likeliest(errors);
  }

  private *ways(): Generator<Way> {
    const { url, context } = this;
    const asFile: Way = rememberingEventFile(async (crawl) => {
      const reply = await crawl.peek(this.locate(url.href));
      const isFile = isNamedAsFile(nameOf(url)) ? !reply.url.endsWith('/') : isBinary(reply.bytes);
      return isFile ? loneFile(nameOf(url), this.locate(url.href), reply) : undefined;
    });
    if (nameOf(url) === MANIFEST_NAME) return yield (crawl) => this.asManifest(url.href, crawl);
    const mayBeFile = !url.pathname.endsWith('/');
    if (mayBeFile && isNamedAsFile(nameOf(url))) yield asFile;
    yield (crawl) => this.asIndex(crawl);
    if (this.speaksS3) {
      const [bucket, ...key] = decodePath(url.pathname).slice(1).split('/');
      if (bucket) yield bucketLogdir(`${url.origin}/${encodePath(bucket)}`, bucket, key.join('/'), context).find;
      yield bucketLogdir(url.origin, url.hostname.split('.')[0], decodePath(url.pathname).slice(1), context).find;
    }
    const published = parseUrl(this.page?.index.publishedLogdir ?? MANIFEST_NAME, this.folderUrl);
    if (published?.href.startsWith(this.folderUrl)) yield (crawl) => this.asManifest(published.href, crawl);
    if (mayBeFile && !isNamedAsFile(nameOf(url))) yield asFile;
    if (this.page && !this.page.index.asksForPassword) yield (crawl) => this.asIndex(crawl, true);
  }

  private async asIndex(crawl: Crawl, takesAnyPage = false): Promise<HostFound | undefined> {
    const reply = await crawl.get(this.locate(this.folderUrl, ACCEPT_INDEX));
    if (isBinary(reply.bytes)) return undefined;
    const folderUrl = folderOf(reply.url);
    // `rankboard serve` answers for the folder with its manifest.
    const manifest = reply.text.includes('"files"') ? parseManifest(reply.text) : undefined;
    if (manifest) return this.fromManifest(manifest, folderUrl);
    this.speaksS3 ||= reply.text.slice(0, 500).includes('<ListBucketResult');
    const index = parseIndexPage(reply.text, folderUrl);
    if (index.style === 'other') this.page = { index, reply };
    if (index.style === 'other' && !takesAnyPage) return undefined;
    const found = await walkIndexes(folderUrl, index, this.locate, crawl);
    if (index.style === 'other' && found.files.length === 0) return undefined;
    return this.way ? found : { ...found, traits: { followsByDefault: await isBeingWritten(found, crawl) } };
  }

  private async asManifest(url: string, crawl: Crawl): Promise<HostFound | undefined> {
    const reply = await crawl.get(this.locate(url));
    const manifest = parseManifest(reply.text);
    // A redirect may lead to a signed copy, beside which no file lies.
    if (manifest) return this.fromManifest(manifest, new URL('.', url).href);
    if (!isWebPage(reply) && !isBinary(reply.bytes)) throw badManifestError('it is not JSON with a "version"');
    // Some hosts answer every path with their own page.
    this.page ??= { index: parseIndexPage(reply.text, this.folderUrl), reply };
    return undefined;
  }

  private fromManifest(manifest: Manifest, folderUrl: string): HostFound {
    const { name, live } = manifest;
    const pace = live && { pollSeconds: live.pollSeconds || undefined, followsByDefault: live.pollSeconds > 0 };
    const found = foundInManifest(manifest, (path) => this.locate(folderUrl + encodePath(path)));
    return { ...found, traits: { ...(name && { name }), ...pace } };
  }

  private likeliest(errors: unknown[]): unknown {
    const ofKind = (kind: FailureKind): unknown => errors.find((error) => failureOf(error).kind === kind);
    if (this.speaksS3) return errors.find((error) => !(error instanceof RefusalError)) ?? errors[1] ?? errors[0];
    const telling = ofKind('no-listing') ?? ofKind('sign-in-page');
    if (telling) return telling;
    if (this.page) {
      const { index, reply } = this.page;
      const isSentToSignIn =
        !reply.url.startsWith(this.folderUrl) && /log.?[io]n|sign.?in|auth|sso|account/i.test(reply.url);
      if (index.asksForPassword || isSentToSignIn) return signInError(this.locate(this.folderUrl));
    }
    // A server that has the folder but may not list it answers 403, and then 404 for the manifest.
    const [first, second] = errors.map((error) => (error instanceof RefusalError ? error.response.status : undefined));
    if (!this.page && errors.length > 0 && !(first === 403 && second === 404)) {
      if (first !== 404 || errors.length === 1 || isNamedAsFile(nameOf(this.url))) return errors[0];
      const cure =
        'Check the address. If the host lists no folders, run "rankboard manifest LOGDIR" and upload the result.';
      return new SourceError({ ...failureOf(errors[0]), cure });
    }
    return new SourceError({
      kind: 'no-listing',
      cause: `${shownUrl(this.folderUrl)} gives no list of files, and has no ${MANIFEST_NAME}.`,
      cure: 'Turn on the directory index, or run "rankboard manifest LOGDIR" and upload the result beside the logs.',
    });
  }
}

/** Where an index gives no times, the file that was started last is asked for its own. */
async function isBeingWritten({ files }: HostFound, crawl: Crawl): Promise<boolean> {
  const undated = files.filter(({ path, modifiedMs }) => isEventFile(path) && modifiedMs === undefined);
  const newest = undated.sort((a, b) => (baseName(a.path) < baseName(b.path) ? -1 : 1)).at(-1)?.location;
  const headers = newest?.kind === 'url' ? await crawl.head(newest) : undefined;
  return Date.now() - (timeIn(headers?.get('last-modified')) ?? 0) < AN_HOUR_MS;
}
