import * as v from 'valibot';
import { decodePath, encodeSegment } from '../address';
import { baseName } from '../event-files';
import type { HostAdvice } from '../source';
import { badAddress, type Host, type UrlLocation } from './host';
import { sizeIn, timeIn } from './lone-file';
import { findInStore, keyIn, rootKey, type Store } from './store';

const ADVICE: HostAdvice = {
  name: 'Google Cloud Storage',
  tokenLabel: 'Google Cloud access token',
  cures: {
    private:
      'Give the token that "gcloud auth print-access-token" prints (in a shell, as GOOGLE_OAUTH_ACCESS_TOKEN). It lasts an hour.',
    'not-found': 'Check the bucket and the path.',
    cors: 'Give the bucket this rule, with "gcloud storage buckets update gs://BUCKET --cors-file=FILE".',
  },
  corsRule: '[{"origin":["ORIGIN"],"method":["GET"],"responseHeader":["Content-Range"]}]',
};
/** A signed URL takes no token. */
export const SIGNED_GCS_ADVICE: HostAdvice = { ...ADVICE, tokenLabel: undefined };

const FIELDS = 'nextPageToken,items(name,size,generation,contentEncoding,updated)';
const Text = v.optional(v.string());
const ListPage = v.object({
  nextPageToken: Text,
  items: v.optional(
    v.array(v.object({ name: v.string(), size: Text, generation: Text, contentEncoding: Text, updated: Text })),
  ),
});

/** Every spelling is read through the JSON API, which needs no CORS rule on the bucket. */
export const gcs: Host = ({ text, url }, context) => {
  const path = url ? pathOfUrl(url) : /^gc?s:\/\/(.*)$/is.exec(text)?.[1];
  if (path === undefined) return undefined;
  const [bucket, ...segments] = path.split('/');
  if (!/^\w[\w.-]*$/.test(bucket)) throw badAddress('The address names no bucket.', 'Write it as gs://BUCKET/PATH.');
  const root = rootKey(segments.join('/'));
  const objects = `${context.endpoints.gcs}/storage/v1/b/${bucket}/o`;
  const target = (to: string): UrlLocation =>
    context.target(to, ADVICE, undefined, { provider: 'google', url: objects });
  const store: Store = {
    show: (key) => `gs://${bucket}/${key}`,
    // Google's own cache may hold an old copy, and a parameter that it has not seen gets past it.
    locate: (key, generation = String(Date.now())) =>
      target(`${objects}/${encodeSegment(key)}?alt=media&fresh=${encodeSegment(generation)}`),
    list: (prefix, crawl, take) =>
      crawl.everyPage(async (token) => {
        const paging = token === undefined ? '' : `&pageToken=${encodeSegment(token)}`;
        const pageUrl = `${objects}?prefix=${encodeSegment(prefix)}&fields=${FIELDS}${paging}`;
        const { json: page } = await crawl.getJson(target(pageUrl), ListPage);
        for (const { name, size, generation, contentEncoding, updated } of page.items ?? []) {
          // An object stored as gzip is unpacked on the way, so its size is not its length.
          const length = contentEncoding === 'gzip' ? { sizeHint: sizeIn(size) } : { size: sizeIn(size) };
          take({ key: name, version: generation, modifiedMs: timeIn(updated), ...length });
        }
        return page.nextPageToken;
      }),
  };
  const uploads = `${context.endpoints.gcs}/upload/storage/v1/b/${bucket}/o?uploadType=media`;
  return {
    name: baseName(root) || bucket,
    pollSeconds: 5,
    find: (crawl) => findInStore(store, root, crawl),
    put: (path, body, send) =>
      send({ ...target(`${uploads}&name=${encodeSegment(keyIn(root, path))}`), upload: { method: 'POST', body } }),
  };
};

/** `BUCKET/PATH`, decoded. */
function pathOfUrl({ hostname, pathname }: URL): string | undefined {
  if (hostname === 'console.cloud.google.com') {
    const path = /^\/storage\/browser\/(?:_details\/)?([^;]*)/.exec(pathname)?.[1];
    return path === undefined ? undefined : decodePath(path);
  }
  if (hostname === 'storage.googleapis.com' || hostname === 'storage.cloud.google.com') {
    return decodePath(pathname.replace(/^(?:\/download)?\/storage\/v1\/b(\/[^/]+)\/o(?=\/|$)/, '$1').slice(1));
  }
  const bucket = /^(.+)\.storage\.googleapis\.com$/.exec(hostname)?.[1];
  return bucket && bucket + decodePath(pathname);
}
