import { createHash } from 'node:crypto';
import type { Endpoints } from '../../src/sources/hosts/host';
import type { Files } from '../../src/sources/testing/logdirs';
import { type Asked, json, pageOf, ranged, type StandIn, startStandIn } from './stand-in';

/** Stand-ins built from each service's documented shapes. They read `files` on every request, so it may change. */
export interface Service {
  /** Where the listing is. */
  api: StandIn;
  /** Where the bytes are: another origin, except for GCS. */
  content: StandIn;
  endpoints: Partial<Endpoints>;
  stop(): Promise<void>;
}

export interface ServiceOptions {
  /** Makes the data private. */
  token?: string;
}

const sha1 = (data: Buffer | string) => createHash('sha1').update(data).digest('hex');
const mayRead = ({ headers }: Asked, token?: string) => !token || headers.authorization === `Bearer ${token}`;
const stopBoth = (a: StandIn, b: StandIn) => async () => void (await Promise.all([a.stop(), b.stop()]));

/** Holds `gs://bucket/`. It takes uploads, and hides `Content-Range` from other origins. */
export async function startGcs(files: Files, { token }: ServiceOptions = {}): Promise<Service> {
  const api = await startStandIn((asked) => {
    const { pathname, searchParams } = asked.url;
    const [, bucket, name] = /^(?:\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(pathname) ?? [];
    if (bucket !== 'bucket') return json({ error: { code: 404, message: 'No such bucket.' } }, 404);
    if (!mayRead(asked, token)) return json({ error: { code: 401, message: 'No valid token.' } }, 401);
    if (asked.method === 'POST' && pathname.startsWith('/upload/') && searchParams.get('uploadType') === 'media') {
      files[searchParams.get('name') ?? ''] = asked.body;
      return json({ size: `${asked.body.length}` });
    }
    if (name) return searchParams.get('alt') === 'media' ? ranged(asked, files[decodeURIComponent(name)]) : json({});
    const names = Object.keys(files).filter((key) => key.startsWith(searchParams.get('prefix') ?? ''));
    const { items, next } = pageOf(names.sort(), searchParams.get('pageToken'));
    const describe = (key: string) => ({
      name: key,
      size: `${files[key].length}`,
      generation: `${parseInt(sha1(files[key]).slice(0, 12), 16)}`,
    });
    const nextPageToken = searchParams.get('fields')?.includes('nextPageToken') === false ? undefined : next;
    return json({ nextPageToken, items: items.length > 0 ? items.map(describe) : undefined });
  });
  return { api, content: api, endpoints: { gcs: api.url }, stop: api.stop };
}

/** Holds `acme/tiny` as a model, a dataset and a bucket, at `main`, `feature/x` and `refs/pr/3`. */
export async function startHuggingFace(files: Files, { token }: ServiceOptions = {}): Promise<Service> {
  const content = await startStandIn((asked) => ranged(asked, files[asked.path.slice(1)]), { allowsPreflight: false });
  const refuse = (status: number, code: string) => json({ error: code }, status, { 'x-error-code': code });
  const api: StandIn = await startStandIn(
    (asked) => {
      const { pathname, searchParams } = asked.url;
      const [, type, verb, rest] =
        /^\/api\/(models|datasets|buckets)\/acme\/tiny\/(tree)\/?(.*)$/.exec(pathname) ??
        /^\/(?:(datasets|buckets)\/)?acme\/tiny\/(resolve)\/(.*)$/.exec(pathname) ??
        [];
      if (!verb || !mayRead(asked, token)) return refuse(401, 'RepoNotFound');
      const segments = rest.split('/').map(decodeURIComponent);
      const revision = type === 'buckets' ? 'main' : segments.shift();
      if (!['main', 'feature/x', 'refs/pr/3'].includes(revision ?? '')) return refuse(404, 'RevisionNotFound');
      const path = segments.join('/');
      if (verb === 'resolve') {
        const location = `${content.url}/${encodeURIComponent(path)}?Signature=${sha1(path)}`;
        return files[path] ? { status: 302, headers: { location } } : refuse(404, 'EntryNotFound');
      }
      const names = Object.keys(files).filter((name) => path === '' || name.startsWith(`${path}/`));
      if (names.length === 0 && path !== '') return refuse(404, 'EntryNotFound');
      const entries = names.flatMap((name) => [
        ...(name.includes('/') ? [{ type: 'directory', size: 0, path: name.replace(/\/[^/]*$/, '') }] : []),
        { type: 'file', size: files[name].length, path: name, oid: sha1(files[name]) },
      ]);
      const { items, next } = pageOf(entries, searchParams.get('cursor'));
      const link = `<${api.url}${pathname}?recursive=true&cursor=${encodeURIComponent(next ?? '')}>; rel="next"`;
      return json(items, 200, next ? { link } : {});
    },
    { exposes: 'link, x-error-code, etag' },
  );
  return { api, content, endpoints: { huggingFace: api.url }, stop: stopBoth(api, content) };
}

export interface GitHubOptions extends ServiceOptions {
  /** Which files are stored as LFS pointers. */
  inLfs?: (path: string) => boolean;
  /** A recursive tree with more entries is cut short. */
  mostEntries?: number;
}

/** Holds `acme/tiny`, with the branches `main` and `exp/warmup` and the tag `v1/final`. */
export async function startGitHub(
  files: Files,
  { token, inLfs, mostEntries = Infinity }: GitHubOptions = {},
): Promise<Service> {
  const refs = ['refs/heads/main', 'refs/heads/exp/warm', 'refs/heads/exp/warmup', 'refs/tags/v1/final'];
  const commit = () =>
    sha1(
      Object.keys(files)
        .map((name) => name + sha1(files[name]))
        .join(),
    );
  const blobOf = (name: string) => {
    const oid = createHash('sha256').update(files[name]).digest('hex');
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${files[name].length}\n`;
    return inLfs?.(name) ? Buffer.from(pointer) : files[name];
  };
  const folders = () => [
    ...new Set(
      Object.keys(files).flatMap((name) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index))),
    ),
  ];

  function tree(sha: string, isRecursive: boolean) {
    const prefix = sha === commit() ? '' : `${folders().find((folder) => sha1(folder) === sha)}/`;
    const all = [
      ...folders().map((path) => ({ path, mode: '040000', type: 'tree', sha: sha1(path) })),
      ...Object.keys(files).map((path) => ({
        path,
        mode: '100644',
        type: 'blob',
        sha: sha1(blobOf(path)),
        size: blobOf(path).length,
      })),
    ]
      .filter(({ path }) => path.startsWith(prefix))
      .map((item) => ({ ...item, path: item.path.slice(prefix.length) }));
    if (!isRecursive) return json({ sha, truncated: false, tree: all.filter(({ path }) => !path.includes('/')) });
    return json({ sha, truncated: all.length > mostEntries, tree: all.slice(0, mostEntries) });
  }

  const api = await startStandIn(
    (asked) => {
      const [, route, rest] =
        /^\/repos\/acme\/tiny(?:\/(commits|git\/trees|git\/blobs|git\/matching-refs)\/(.+))?$/.exec(asked.path) ?? [''];
      if (!asked.path.startsWith('/repos/acme/tiny') || !mayRead(asked, token))
        return json({ message: 'Not Found' }, 404);
      if (route === undefined) return json({ default_branch: 'main', private: token !== undefined });
      if (Object.keys(files).length === 0) return json({ message: 'Git Repository is empty.' }, 409);
      if (route === 'git/trees') return tree(rest, asked.url.searchParams.has('recursive'));
      if (route === 'git/matching-refs')
        return json(refs.filter((ref) => ref.startsWith(`refs/${rest}`)).map((ref) => ({ ref })));
      if (route === 'git/blobs')
        return {
          body: Object.keys(files)
            .map(blobOf)
            .find((blob) => sha1(blob) === rest),
        };
      const isKnown = rest === commit() || refs.some((ref) => ref.split('/').slice(2).join('/') === rest);
      return isKnown ? { body: commit() } : json({ message: 'No commit found' }, 422);
    },
    { exposes: 'etag, link, retry-after, x-ratelimit-remaining, x-ratelimit-reset' },
  );
  const content = await startStandIn(
    (asked) => {
      const [, isMedia, at, name] = /^(\/media)?\/acme\/tiny\/(\w+)\/(.+)$/s.exec(asked.path) ?? [];
      if (token || at !== commit() || !files[name] || (isMedia && !inLfs?.(name))) return { status: 404 };
      return ranged(asked, isMedia ? files[name] : blobOf(name));
    },
    { allowsPreflight: false },
  );
  const endpoints = { githubApi: api.url, githubRaw: content.url, githubMedia: content.url };
  return { api, content, endpoints, stop: stopBoth(api, content) };
}
