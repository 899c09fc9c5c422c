import * as v from 'valibot';
import { decodePath, encodePath, encodeSegment, parseUrl } from '../address';
import { baseName } from '../event-files';
import { type HostAdvice, SourceError } from '../source';
import type { Page } from './crawl';
import { badAddress, type Host, segmentsOf, type UrlLocation } from './host';
import { findInStore, rootKey, type Store } from './store';

const ADVICE: HostAdvice = {
  name: 'Hugging Face',
  tokenLabel: 'Hugging Face access token',
  cures: {
    private:
      "Check the name, or give a read token from huggingface.co/settings/tokens (in a shell, as HF_TOKEN). A gated repository's terms must be accepted first.",
    'not-found': 'Check the repository, the revision and the path.',
    'rate-limited': 'Try again then, or give a token, which has a higher limit.',
  },
};
const HOSTS = ['huggingface.co', 'www.huggingface.co', 'hf.co'];
const TYPES = ['models', 'datasets', 'spaces', 'buckets'];
const VIEWS = ['tree', 'blob', 'resolve', 'raw'];
/** The Hub allows 500 listing requests in five minutes, and its writer pushes only every five. */
const POLL_SECONDS = 60;

const Text = v.optional(v.string());
const Tree = v.array(
  v.object({ type: v.string(), path: v.string(), size: v.optional(v.number()), oid: Text, xetHash: Text }),
);

interface Place {
  type: string;
  repository: string;
  /** Buckets have none. */
  revision?: string;
  path: string;
}

export const huggingFace: Host = ({ text, url }, context) => {
  const hub = context.endpoints.huggingFace;
  const isOurs = url ? HOSTS.includes(url.hostname) || url.origin === hub : /^hf:\/\//i.test(text);
  if (!isOurs) return undefined;
  const { type, repository, revision, path } = placeOf(
    url ? segmentsOf(url) : text.slice(5).split('/').filter(Boolean),
    !url,
  );
  const root = rootKey(path);
  const at = revision === undefined ? '' : `/${encodeSegment(revision)}`;
  const files = `${hub}/${type === 'models' ? '' : `${type}/`}${repository}/resolve${at}`;
  const target = (to: string): UrlLocation =>
    context.target(to, ADVICE, undefined, { provider: 'hugging-face', url: files });
  const store: Store = {
    show: (key) => `hf://${type}/${repository}/${key}`,
    // This redirects to a signed URL that expires, so every read starts here again.
    locate: (key) => target(`${files}/${encodePath(key)}`),
    list: (prefix, crawl, take) =>
      crawl.everyPage(async (next) => {
        const folder = prefix === '' ? '' : `/${encodePath(prefix.slice(0, -1))}`;
        const pageUrl = next ?? `${hub}/api/${type}/${repository}/tree${at}${folder}?recursive=true`;
        const { json: entries, page } = await crawl.getJson(target(pageUrl), Tree);
        for (const entry of entries) {
          const isBelow = entry.type === 'file' && entry.path.startsWith(prefix);
          if (isBelow) take({ key: entry.path, size: entry.size, version: entry.oid ?? entry.xetHash });
        }
        return nextLink(page);
      }),
  };
  return {
    name: baseName(root || repository),
    pollSeconds: POLL_SECONDS,
    find: (crawl) => findInStore(store, root, crawl),
  };
};

function placeOf(segments: string[], isShortForm: boolean): Place {
  const type = TYPES.includes(segments[0]) ? segments[0] : 'models';
  const [owner = '', named = '', ...after] = segments.slice(type === segments[0] ? 1 : 0);
  const [, name, pinned] = /^([^@]*)(?:@(.+))?$/s.exec(named) ?? [];
  if (![owner, name ?? ''].every((part) => /^\w[\w.-]*$/.test(part))) {
    throw badAddress(
      'The address names no Hugging Face repository.',
      'Write it as hf://OWNER/NAME or hf://datasets/OWNER/NAME.',
    );
  }
  const repository = `${owner}/${name}`;
  // Other tabs of a repository's page, such as /tensorboard, stand for its root.
  const rest = isShortForm ? after : VIEWS.includes(after[0]) ? after.slice(1) : [];
  if (type === 'buckets') return { type, repository, path: rest.join('/') };
  const parts = isShortForm ? [decodePath(pinned ?? 'main'), ...rest] : rest;
  const length = parts[0] === 'refs' && ['pr', 'convert'].includes(parts[1]) ? 3 : 1;
  return {
    type,
    repository,
    revision: parts.slice(0, length).join('/') || 'main',
    path: parts.slice(length).join('/'),
  };
}

function nextLink({ headers, url }: Page): string | undefined {
  const link = /<([^<>]*)>\s*;\s*rel="?next"?/.exec(headers.get('link') ?? '')?.[1];
  if (link === undefined) return undefined;
  const next = parseUrl(link, url);
  if (next?.origin === new URL(url).origin) return next.href;
  const cause = "The listing's next page is on another host, and was not followed.";
  throw new SourceError({ kind: 'host-error', cause, cure: 'Check any mirror or proxy in front of Hugging Face.' });
}
