import * as v from 'valibot';
import { encodePath, encodeSegment, isInside } from '../address';
import { Bystanders } from '../artifacts/bystanders';
import { baseName, isWorthListing } from '../event-files';
import { RefusalError } from '../http/request';
import { checkFileCount, type FileEntry, type HostAdvice, SourceError } from '../source';
import type { Crawl } from './crawl';
import { badAddress, type Host, type HostContext, type HostFound, segmentsOf, type UrlLocation } from './host';
import { isNamedAsFile, sizeIn } from './lone-file';
import { rootKey } from './store';

// A logdir in a GitHub repository. The API lists the tree of one commit. A public repository's files are then read from
// the raw and LFS hosts, which do not count against the API's limit, and a private one's through the API.

const GIVE_TOKEN = 'give a token that may read its contents (in a shell, as GITHUB_TOKEN).';
const CURES: HostAdvice['cures'] = {
  private: `Check the address, or ${GIVE_TOKEN}`,
  'not-found': `Check the repository, the branch and the path. If the repository is private, ${GIVE_TOKEN}`,
  'rate-limited': 'Try again then, or give a token: it raises the limit from 60 requests an hour to 5,000.',
};
const FILE_ADVICE: HostAdvice = { name: 'GitHub' };
/** The API's secondary limit may name no end, and it may ban a client that asks again within a minute. */
const API_ADVICE: HostAdvice = { name: 'GitHub', burstPauseMs: 60_000 };
const SYMLINK_MODE = '120000';
/** The tree gives an LFS file the size of its pointer, which is in this range. */
const POINTER_BYTES = { least: 120, most: 200 };

const Repository = v.object({ default_branch: v.string(), private: v.optional(v.boolean()) });
const Refs = v.array(v.object({ ref: v.string() }));
const Item = v.object({
  path: v.string(),
  mode: v.string(),
  type: v.string(),
  sha: v.string(),
  size: v.optional(v.number()),
});
const Tree = v.object({ truncated: v.optional(v.boolean()), tree: v.array(Item) });
type Item = v.InferOutput<typeof Item>;

export const github: Host = ({ url }, context) => {
  const place = url && placeOf(url);
  if (!place) return undefined;
  const repository = new GitHubRepository(place.repository, context);
  let last: { commit: string; found: HostFound } | undefined;
  return {
    name: baseName(rootKey(place.rest.slice(1).join('/')) || place.repository),
    // Without a token, polling would use up the hour's 60 requests.
    pollSeconds: repository.hasToken ? 60 : undefined,
    async find(crawl) {
      const at = await repository.resolve(place.rest, crawl);
      if (!at) return { files: [], failures: [] };
      if (last?.commit !== at.commit) last = { commit: at.commit, found: await repository.find(at, crawl) };
      return { ...last.found, traits: { name: baseName(at.root || place.repository) } };
    },
  };
};

/** `rest` is the ref and the path, which only the repository can tell apart. */
function placeOf(url: URL): { repository: string; rest: string[] } | undefined {
  const [owner = '', name = '', ...after] = segmentsOf(url);
  let rest = after;
  if (/^(www\.)?github\.com$/.test(url.hostname)) {
    // Release assets and source archives are plain files.
    if (after.length > 0 && !['tree', 'blob', 'raw', 'commit'].includes(after[0])) return undefined;
    rest = after.slice(1);
  } else if (url.hostname !== 'raw.githubusercontent.com') return undefined;
  if (![owner, name].every((part) => /^[\w.-]+$/.test(part))) {
    throw badAddress('The address names no GitHub repository.', 'Write it as https://github.com/OWNER/NAME.');
  }
  if (rest[0] === 'refs' && ['heads', 'tags'].includes(rest[1])) rest = rest.slice(2);
  return { repository: `${owner}/${name.replace(/\.git$/, '')}`, rest };
}

interface Revision {
  commit: string;
  root: string;
}

class GitHubRepository {
  private about: v.InferOutput<typeof Repository> | undefined;
  private refLength: number | undefined;

  constructor(
    private readonly name: string,
    private readonly context: HostContext,
  ) {}

  get hasToken(): boolean {
    return this.api('').headers?.Authorization !== undefined;
  }

  /** Undefined for a repository with no commit. */
  async resolve(given: string[], crawl: Crawl): Promise<Revision | undefined> {
    if (given.length === 0 || this.hasToken) this.about ??= await this.json('', Repository, crawl);
    const rest = given.length === 0 && this.about ? [this.about.default_branch] : given;
    const commitAt = async (length: number): Promise<Revision> => {
      const target = this.api(`/commits/${encodePath(rest.slice(0, length).join('/'))}`, 'application/vnd.github.sha');
      const commit = await crawl.getParsed(target, ({ text }) => /^[\da-f]{40,64}$/.exec(text.trim())?.[0]);
      this.refLength = length;
      return { commit, root: rootKey(rest.slice(length).join('/')) };
    };
    try {
      return await commitAt(this.refLength ?? 1);
    } catch (error) {
      const status = error instanceof RefusalError ? error.response.status : undefined;
      if (status === 409) return undefined;
      if (status !== 404 && status !== 422) throw error;
    }
    // A branch's name may hold slashes.
    for (const kind of ['heads', 'tags']) {
      const refs = await this.json(`/git/matching-refs/${kind}/${encodeSegment(rest[0])}`, Refs, crawl);
      const length = rest.findIndex((_, end) =>
        refs.some(({ ref }) => ref === `refs/${kind}/${rest.slice(0, end + 1).join('/')}`),
      );
      if (length >= 0) return commitAt(length + 1);
    }
    throw this.missing(`branch, tag or commit that starts ${rest.join('/')}`);
  }

  async find({ commit, root }: Revision, crawl: Crawl): Promise<HostFound> {
    const items: Item[] = [];
    const bystanders = new Bystanders();
    const pathOf = (item: Item): string => item.path.slice(root === '' ? 0 : root.length + 1);
    let exists = root === '';
    await this.walk(commit, '', root, crawl, (item) => {
      exists = true;
      if (item.type !== 'blob' || item.mode === SYMLINK_MODE || (item.path !== root && !isInside(item.path))) return;
      if (item.path === root || isWorthListing(item.path)) checkFileCount(items.push(item));
      else {
        // The entry is remembered, since a later poll of the same commit can make no request through this finished
        // crawl.
        let entry: Promise<FileEntry> | undefined;
        bystanders.add(pathOf(item), () => (entry ??= this.entryOf(item, pathOf(item), commit, true, crawl)));
      }
    });
    if (!exists) throw this.missing(`path ${root}`);
    const arePicked = items[0]?.path === root;
    const files = items.map((item) =>
      this.entryOf(item, arePicked ? baseName(root) : pathOf(item), commit, arePicked, crawl),
    );
    return { files: await Promise.all(files), failures: [], arePicked, lookUp: bystanders.lookUp };
  }

  private async entryOf(item: Item, path: string, commit: string, isPicked: boolean, crawl: Crawl): Promise<FileEntry> {
    return { path, version: item.sha, ...(await this.locate(item, commit, isPicked, crawl)) };
  }

  /** Gives `take` each item at or below `root`. A tree too large for one reply is taken folder by folder. */
  private async walk(
    sha: string,
    prefix: string,
    root: string,
    crawl: Crawl,
    take: (item: Item) => void,
  ): Promise<void> {
    const whole = await this.json(`/git/trees/${encodeSegment(sha)}?recursive=1`, Tree, crawl);
    const { tree } = whole.truncated ? await this.json(`/git/trees/${encodeSegment(sha)}`, Tree, crawl) : whole;
    for (const item of tree) {
      const path = prefix + item.path;
      const isBelow = root === '' || `${path}/`.startsWith(`${root}/`);
      if (isBelow) take({ ...item, path });
      if (whole.truncated && item.type === 'tree' && (isBelow || root.startsWith(`${path}/`))) {
        await this.walk(item.sha, `${path}/`, root, crawl, take);
      }
    }
  }

  private async locate(
    item: Item,
    commit: string,
    isPicked: boolean,
    crawl: Crawl,
  ): Promise<Pick<FileEntry, 'location' | 'size'>> {
    const { path, sha, size = 0 } = item;
    if (this.about?.private) {
      return {
        location: this.api(`/git/blobs/${encodeSegment(sha)}`, 'application/vnd.github.raw+json'),
        size: item.size,
      };
    }
    const { githubRaw, githubMedia } = this.context.endpoints;
    const tail = `${this.name}/${commit}/${encodePath(path)}`;
    // These hosts refuse the preflight that a token would cause.
    const publicAt = (url: string): UrlLocation => ({ kind: 'url', url, advice: FILE_ADVICE });
    const raw = publicAt(`${githubRaw}/${tail}`);
    const isRead = isPicked || isNamedAsFile(path);
    if (isRead && size >= POINTER_BYTES.least && size <= POINTER_BYTES.most) {
      const { text } = await crawl.peek(raw);
      if (text.startsWith('version https://git-lfs.')) {
        return { location: publicAt(`${githubMedia}/media/${tail}`), size: sizeIn(/^size (\d+)/m.exec(text)?.[1]) };
      }
    }
    return { location: raw, size: item.size };
  }

  private api(path: string, accept = 'application/vnd.github+json'): UrlLocation {
    const { githubApi } = this.context.endpoints;
    const advice = { ...API_ADVICE, tokenLabel: 'GitHub token', tokenOrigin: new URL(githubApi).origin, cures: CURES };
    return this.context.target(`${githubApi}/repos/${this.name}${path}`, advice, { Accept: accept });
  }

  private async json<T>(path: string, schema: v.GenericSchema<T>, crawl: Crawl): Promise<T> {
    return (await crawl.getJson(this.api(path), schema)).json;
  }

  private missing(what: string): SourceError {
    return new SourceError({ kind: 'not-found', cause: `${this.name} has no ${what}.`, cure: 'Check the address.' });
  }
}
