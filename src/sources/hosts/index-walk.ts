import { LIMITS } from '../../format/limits';
import { decodePath } from '../address';
import { Bystanders } from '../artifacts/bystanders';
import { isProjectorConfig, isWorthListing } from '../event-files';
import type { Found } from '../found';
import { checkFileCount, failureOf, type FileEntry, SourceError, tooDeep } from '../source';
import type { Crawl } from './crawl';
import type { UrlLocation } from './host';
import { type IndexPage, parseIndexPage } from './index-page';
import { isNamedAsFile, sizeIn, timeIn } from './lone-file';
import { unless } from './store';

export const ACCEPT_INDEX = { Accept: 'application/json, text/html;q=0.9' };

export type Locate = (url: string, headers?: Record<string, string>) => UrlLocation;

interface Folder {
  url: string;
  /** Empty, or with its last slash. */
  prefix: string;
  page: IndexPage;
}

/** Lists a tree of directory indexes. A folder that fails is reported, and the rest go on. */
export async function walkIndexes(rootUrl: string, rootPage: IndexPage, locate: Locate, crawl: Crawl): Promise<Found> {
  const bystanders = new Bystanders();
  const found: Found = { files: [], failures: [], lookUp: bystanders.lookUp };

  /** Undefined if the host redirects out of the logdir. */
  async function read(url: string): Promise<IndexPage | undefined> {
    const reply = await crawl.get(locate(url, ACCEPT_INDEX));
    return decodePath(reply.url).startsWith(decodePath(rootUrl)) ? parseIndexPage(reply.text, url) : undefined;
  }

  /**
   * Servers list a linked folder like a real one. It counts as a loop if it has the same names as an ancestor, and
   * going the same way down once more gives those names again.
   */
  async function isLoop(folder: Folder, ancestors: Folder[]): Promise<boolean> {
    const names = namesIn(folder.page);
    const twin = ancestors.findLast(
      ({ page }) => page.children.length === folder.page.children.length && namesIn(page) === names,
    );
    if (!twin) return false;
    const turn = folder.url.split('/').slice(twin.url.split('/').length - 1);
    const again = await read(folder.url + turn.join('/')).catch(unless('not-found', 'private', 'cors'));
    return again !== undefined && namesIn(again) === names;
  }

  async function enter(url: string, path: string, ancestors: Folder[]): Promise<void> {
    if (ancestors.length > LIMITS.folderDepth) return void found.failures.push(tooDeep(path));
    let folder: Folder;
    try {
      const page = await read(url);
      if (!page) return;
      if (page.style === 'other' && rootPage.style !== 'other') throw hiddenByPageError();
      folder = { url, prefix: `${path}/`, page };
      if (await isLoop(folder, ancestors)) return;
    } catch (error) {
      crawl.signal.throwIfAborted();
      const failure = failureOf(error);
      if (failure.kind === 'limit' || failure.kind === 'rate-limited') throw error;
      return void found.failures.push({ path, failure });
    }
    await take(folder, ancestors);
  }

  async function take(folder: Folder, ancestors: Folder[]): Promise<void> {
    const visits = folder.page.children.map(async ({ name, url, isFolder, ...facts }) => {
      const path = folder.prefix + name;
      if (isFolder) return enter(url, path, [...ancestors, folder]);
      if (!isWorthListing(path)) return bystanders.add(path, () => ({ path, location: locate(url), ...facts }));
      const location = locate(url);
      const file: FileEntry = { path, location, ...facts };
      checkFileCount(found.files.push(file));
      // Python lists no sizes and ignores Range, so without this every poll would fetch every file whole.
      if (folder.page.style === 'python' && (isNamedAsFile(path) || isProjectorConfig(path)))
        Object.assign(file, factsIn(await crawl.head(location)));
    });
    await Promise.all(visits);
  }

  await take({ url: rootUrl, prefix: '', page: rootPage }, []);
  return found;
}

function namesIn({ children }: IndexPage): string {
  return children.map(({ name }) => name).join('/');
}

function factsIn(headers: Headers | undefined): Partial<FileEntry> {
  return { size: sizeIn(headers?.get('content-length')), modifiedMs: timeIn(headers?.get('last-modified')) };
}

function hiddenByPageError(): SourceError {
  return new SourceError({
    kind: 'no-listing',
    cause: 'The host shows a web page for this folder, such as its index.html, and not its files.',
    cure: 'If it holds logs, run "rankboard manifest LOGDIR" and open the rankboard.json.',
  });
}
