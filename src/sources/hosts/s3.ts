import { decodePath, encodePath, encodeSegment, parseUrl } from '../address';
import { baseName } from '../event-files';
import { RefusalError } from '../http/request';
import type { HostAdvice, Realm } from '../source';
import {
  badAddress,
  type Host,
  type HostContext,
  type HostedLogdir,
  type S3Settings,
  segmentsOf,
  type UrlLocation,
} from './host';
import { parseBucketPage } from './s3-listing';
import { findInStore, keyIn, rootKey, type Store } from './store';

/** A signed URL takes no keys. */
export const SIGNED_S3_ADVICE: HostAdvice = {
  cures: {
    cors: 'Give the bucket this CORS rule, or run "rankboard" on the address, which needs none. A wrong region looks the same: name it as in s3://BUCKET/PATH?region=eu-west-1.',
    unreachable:
      'Check the connection, the bucket, and the region or endpoint: s3://BUCKET/PATH?region=R&endpoint=URL.',
    private:
      'Give temporary keys, such as "aws configure export-credentials" prints. Or run "rankboard s3://BUCKET/PATH", which finds your credentials itself, or open a presigned URL.',
    'not-found': 'Check the bucket and the path.',
  },
  corsRule:
    '[{"AllowedOrigins":["ORIGIN"],"AllowedMethods":["GET"],"AllowedHeaders":["range","authorization","x-amz-*"],"ExposeHeaders":["Content-Range","x-amz-bucket-region"]}]',
};
const ADVICE: HostAdvice = { ...SIGNED_S3_ADVICE, tokenLabel: 'S3 keys', takesKeys: true };

const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;
const AWS_HOST = /^(?:(.+)\.)?s3(?:\.dualstack)?(?:[.-]([a-z]{2}(?:-[a-z]+)+-\d+))?\.amazonaws\.com(?:\.cn)?$/;

interface Place extends S3Settings {
  bucket: string;
  key: string;
}

export const s3: Host = ({ text, url }, context) => {
  const place = url ? placeOfUrl(url, context) : placeOfText(text, context);
  if (!place) return undefined;
  const { bucket, key, region: givenRegion, endpoint: givenEndpoint } = place;
  if (!/^\w[\w.-]*$/.test(bucket)) throw badAddress('The address names no S3 bucket.', 'Write it as s3://BUCKET/PATH.');
  // This throws for a bad endpoint or region. It must wait for the first listing if an AWS profile may still give an
  // endpoint.
  if (givenEndpoint || !context.s3Profile) bucketUrlOf(place);
  async function settle(): Promise<Whereabouts> {
    const profile = givenEndpoint && givenRegion ? {} : await context.s3Profile?.();
    const region = givenRegion ?? profile?.region;
    // An address on the web names its host itself.
    const endpoint = givenEndpoint ?? (url ? undefined : profile?.endpoint);
    return {
      region,
      provider: 'aws',
      urlIn: (inRegion) => bucketUrlOf({ bucket, key, endpoint, region: inRegion }),
      // One user's buckets on AWS lie in many regions, so a wrong one is corrected. With another store it is reported.
      mayMove: !endpoint || !region,
    };
  }
  return logdirIn(bucket, key, settle, context);
};

/** A bucket that a plain web address turned out to name. */
export function bucketLogdir(bucketUrl: string, bucket: string, key: string, context: HostContext): HostedLogdir {
  return logdirIn(bucket, key, async () => ({ urlIn: () => bucketUrl, mayMove: true }), context);
}

function placeOfText(text: string, { endpoints }: HostContext): Place | undefined {
  // A key may hold `?` and `#`, so only these two parameters start a query.
  const [, bucket, key = '', query] =
    /^s3[an]?:\/\/([^/?]*)(?:\/(.*?))?(?:\?((?:region|endpoint)=.*))?$/is.exec(text) ?? [];
  if (bucket === undefined) return undefined;
  const given = new URLSearchParams(query);
  return {
    bucket,
    key,
    region: given.get('region') || endpoints.s3Region,
    endpoint: given.get('endpoint') || endpoints.s3,
  };
}

function placeOfUrl(url: URL, { endpoints }: HostContext): Place | undefined {
  const segments = segmentsOf(url);
  if (/(^|\.)console\.aws\.amazon\.com$/.test(url.hostname) && segments[0] === 's3') {
    const region = url.searchParams.get('region') ?? url.hostname.split('.').find((part) => REGION.test(part));
    return { bucket: segments[2] ?? '', key: url.searchParams.get('prefix') ?? '', region };
  }
  const [isAws, bucket, region] = AWS_HOST.exec(url.hostname) ?? [];
  if (!isAws && url.origin === endpoints.s3) {
    const [first = '', ...rest] = segments;
    return { bucket: first, key: rest.join('/'), region: endpoints.s3Region, endpoint: endpoints.s3 };
  }
  if (!isAws) return undefined;
  // The console's "Object URL" writes a space as a plus, and S3 reads it so.
  const path = decodePath(url.pathname.slice(1).replaceAll('+', ' '));
  if (bucket) return { bucket, key: path, region };
  return { bucket: segments[0] ?? '', key: path.split('/').slice(1).join('/'), region };
}

function bucketUrlOf({ bucket, region, endpoint }: Place): string {
  if (endpoint) {
    const base = parseUrl(endpoint.includes('://') ? endpoint : `https://${endpoint}`);
    if (base && /^https?:$/.test(base.protocol)) return `${base.origin}${base.pathname.replace(/\/$/, '')}/${bucket}`;
    const cure = 'Write it as s3://BUCKET/PATH?endpoint=https://HOST.';
    throw badAddress('The endpoint is not an http or https URL.', cure);
  }
  if (region && !REGION.test(region)) throw badAddress('That is not an AWS region.', 'Name one such as eu-west-1.');
  const host = `s3${region ? `.${region}` : ''}.amazonaws.com${region?.startsWith('cn-') ? '.cn' : ''}`;
  // A dot in the name would not match the host's certificate.
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`;
}

interface Whereabouts extends Pick<Realm, 'provider' | 'region'> {
  urlIn(region: string | undefined): string;
  /** Whether to go to the region that a refusal names. */
  mayMove: boolean;
}

function logdirIn(bucket: string, key: string, settle: () => Promise<Whereabouts>, context: HostContext): HostedLogdir {
  const root = rootKey(key);
  let settled: Promise<Whereabouts> | undefined;
  let namedRegion: string | undefined;

  async function inItsRegion<T>(use: (store: Store) => Promise<T>): Promise<T> {
    const { provider, region: given, urlIn, mayMove } = await (settled ??= settle());
    const storeIn = (region = given): Store => storeAt(bucket, { provider, region, url: urlIn(region) }, context);
    try {
      return await use(storeIn(namedRegion));
    } catch (error) {
      if (!mayMove || !(error instanceof RefusalError) || !error.otherRegion) throw error;
      return use(storeIn((namedRegion = error.otherRegion)));
    }
  }

  return {
    name: baseName(root) || bucket,
    pollSeconds: 5,
    find: (crawl) => inItsRegion((store) => findInStore(store, root, crawl)),
    put: (path, body, send) =>
      inItsRegion((store) => send({ ...store.locate(keyIn(root, path)), upload: { method: 'PUT', body } })),
  };
}

function storeAt(bucket: string, realm: Realm, context: HostContext): Store {
  const target = (rest: string): UrlLocation => context.target(`${realm.url}/${rest}`, ADVICE, undefined, realm);
  return {
    show: (key) => `s3://${bucket}/${key}`,
    locate: (key) => target(encodePath(key)),
    list: (prefix, crawl, take) =>
      crawl.everyPage(async (token) => {
        const paging = token === undefined ? '' : `&continuation-token=${encodeSegment(token)}`;
        const query = `?list-type=2&encoding-type=url&prefix=${encodeSegment(prefix)}${paging}`;
        const page = await crawl.getParsed(target(query), ({ text }) => parseBucketPage(text));
        page.objects.forEach(take);
        return page.next;
      }),
  };
}
