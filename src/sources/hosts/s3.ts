import { Parser } from 'htmlparser2';
import { decodePath, encodePath, encodeSegment, parseUrl } from '../address';
import { baseName } from '../event-files';
import { RefusalError } from '../http/request';
import type { HostAdvice } from '../source';
import { badAddress, segmentsOf, type Host, type HostContext, type HostedLogdir } from './host';
import { sizeIn, timeIn } from './lone-file';
import { findInStore, rootKey, type Store, type StoredObject } from './store';

export const S3_ADVICE: HostAdvice = {
  cures: {
    cors: 'Give the bucket this CORS rule. A wrong region looks the same: name it as in s3://BUCKET/PATH?region=eu-west-1.',
    unreachable:
      'Check the connection, the bucket, and the region or endpoint: s3://BUCKET/PATH?region=R&endpoint=URL.',
    private: 'Allow s3:ListBucket and s3:GetObject to everyone, or open a presigned URL of a file or an archive.',
    'not-found': 'Check the bucket and the path.',
  },
  corsRule:
    '[{"AllowedOrigins":["ORIGIN"],"AllowedMethods":["GET"],"AllowedHeaders":["range"],"ExposeHeaders":["Content-Range"]}]',
};

const REGION = /^[a-z]{2}(-[a-z]+)+-\d+$/;
const AWS_HOST = /^(?:(.+)\.)?s3(?:\.dualstack)?(?:[.-]([a-z]{2}(?:-[a-z]+)+-\d+))?\.amazonaws\.com(?:\.cn)?$/;

interface Place {
  bucket: string;
  key: string;
  region?: string | null;
  endpoint?: string | null;
}

export const s3: Host = ({ text, url }, context) => {
  const place = url ? placeOfUrl(url) : placeOfText(text, context);
  if (!place) return undefined;
  const { bucket, key, endpoint, region } = place;
  if (!/^\w[\w.-]*$/.test(bucket)) throw badAddress('The address names no S3 bucket.', 'Write it as s3://BUCKET/PATH.');
  if (!endpoint) {
    if (region && !REGION.test(region)) throw badAddress('That is not an AWS region.', 'Name one such as eu-west-1.');
    return awsLogdir(place, context);
  }
  const base = parseUrl(endpoint.includes('://') ? endpoint : `https://${endpoint}`);
  if (!base || !/^https?:$/.test(base.protocol)) {
    throw badAddress(
      'The endpoint is not an http or https URL.',
      'Write it as s3://BUCKET/PATH?endpoint=https://HOST.',
    );
  }
  return bucketLogdir(`${base.origin}${base.pathname.replace(/\/$/, '')}/${bucket}`, bucket, key, context);
};

function placeOfText(text: string, { endpoints }: HostContext): Place | undefined {
  // A key may hold `?` and `#`, so only these two parameters start a query.
  const [, bucket, key = '', query] =
    /^s3[an]?:\/\/([^/?]*)(?:\/(.*?))?(?:\?((?:region|endpoint)=.*))?$/is.exec(text) ?? [];
  if (bucket === undefined) return undefined;
  const given = new URLSearchParams(query);
  return {
    bucket,
    key,
    region: given.get('region') ?? endpoints.s3Region,
    endpoint: given.get('endpoint') ?? endpoints.s3,
  };
}

function placeOfUrl(url: URL): Place | undefined {
  const segments = segmentsOf(url);
  if (/(^|\.)console\.aws\.amazon\.com$/.test(url.hostname) && segments[0] === 's3') {
    const region = url.searchParams.get('region') ?? url.hostname.split('.').find((part) => REGION.test(part));
    return { bucket: segments[2] ?? '', key: url.searchParams.get('prefix') ?? '', region };
  }
  const [isAws, bucket, region] = AWS_HOST.exec(url.hostname) ?? [];
  if (!isAws) return undefined;
  // The console's "Object URL" writes a space as a plus, and S3 reads it so.
  const path = decodePath(url.pathname.slice(1).replaceAll('+', ' '));
  if (bucket) return { bucket, key: path, region };
  return { bucket: segments[0] ?? '', key: path.split('/').slice(1).join('/'), region };
}

/** Outside a browser, AWS's refusal of a wrong region names the right one. */
function awsLogdir({ bucket, key, region }: Place, context: HostContext): HostedLogdir {
  let logdir = bucketLogdir(awsUrl(bucket, region), bucket, key, context);
  return {
    ...logdir,
    find: (crawl) =>
      logdir.find(crawl).catch((error: unknown) => {
        const right = error instanceof RefusalError ? error.response.headers.get('x-amz-bucket-region') : null;
        if (!right || right === region || !REGION.test(right)) throw error;
        logdir = bucketLogdir(awsUrl(bucket, right), bucket, key, context);
        return logdir.find(crawl);
      }),
  };
}

function awsUrl(bucket: string, region: Place['region']): string {
  const host = `s3${region ? `.${region}` : ''}.amazonaws.com${region?.startsWith('cn-') ? '.cn' : ''}`;
  // A dot in the name would not match the host's certificate.
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`;
}

export function bucketLogdir(bucketUrl: string, bucket: string, key: string, context: HostContext): HostedLogdir {
  const root = rootKey(key);
  const store: Store = {
    show: (shown) => `s3://${bucket}/${shown}`,
    locate: (located) => context.target(`${bucketUrl}/${encodePath(located)}`, S3_ADVICE),
    list: (prefix, crawl, take) =>
      crawl.everyPage(async (token) => {
        const paging = token === undefined ? '' : `&continuation-token=${encodeSegment(token)}`;
        const url = `${bucketUrl}/?list-type=2&encoding-type=url&prefix=${encodeSegment(prefix)}${paging}`;
        const page = await crawl.getParsed(context.target(url, S3_ADVICE), ({ text }) => parseBucketPage(text));
        page.objects.forEach(take);
        return page.next;
      }),
  };
  return { name: baseName(root) || bucket, pollSeconds: 5, find: (crawl) => findInStore(store, root, crawl) };
}

/** Undefined unless the XML is a whole listing. */
export function parseBucketPage(xml: string): { objects: StoredObject[]; next?: string } | undefined {
  if (!/<\/ListBucketResult>\s*$/.test(xml.slice(-200))) return undefined;
  const top = new Map<string, string>();
  const rows: Map<string, string>[] = [];
  const open: string[] = [];
  const parser = new Parser(
    {
      onopentag(name) {
        if (open.push(name) === 2 && name === 'Contents') rows.push(new Map());
      },
      onclosetag: () => void open.pop(),
      ontext(text) {
        const fields = open.length === 2 ? top : open.length === 3 && open[1] === 'Contents' ? rows.at(-1) : undefined;
        const name = open[open.length - 1];
        fields?.set(name, (fields.get(name) ?? '') + text);
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  const isTruncated = top.get('IsTruncated') === 'true';
  const next = isTruncated ? top.get('NextContinuationToken') : undefined;
  if (isTruncated && !next) return undefined;
  const decode = (key: string): string =>
    top.get('EncodingType') === 'url' ? decodePath(key.replaceAll('+', ' ')) : key;
  const objects = rows.map((row) => ({
    key: decode(row.get('Key') ?? ''),
    size: sizeIn(row.get('Size')),
    modifiedMs: timeIn(row.get('LastModified')),
    version: row.get('ETag'),
  }));
  return { objects, next };
}
