import { isArchive, isEventFile, mayBeTrace } from '../event-files';
import type { Found } from '../found';
import { isWebPage, type Page, signInError, type Crawl } from './crawl';
import type { UrlLocation } from './host';

export function isNamedAsFile(path: string): boolean {
  return isEventFile(path) || isArchive(path) || mayBeTrace(path);
}

/** A logdir that is one hosted file. Asking for its first bytes shows at once whether it can be read. */
export async function findLoneFile(name: string, location: UrlLocation, crawl: Crawl): Promise<Found> {
  return loneFile(name, location, await crawl.peek(location));
}

export function loneFile(name: string, location: UrlLocation, page: Page): Found {
  if (isWebPage(page)) throw signInError(location);
  const { status, headers } = page;
  const size = sizeIn(/\/(\d+)$/.exec(headers.get('content-range') ?? '')?.[1]);
  const sizeHint = status === 200 ? sizeIn(headers.get('content-length')) : undefined;
  const modifiedMs = timeIn(headers.get('last-modified'));
  return { files: [{ path: name, location, size, sizeHint, modifiedMs }], failures: [], arePicked: true };
}

/** A poll reads the end of a lone event file anyway, so only an archive is looked at more than once. */
export function rememberingEventFile<T extends Found | undefined>(
  find: (crawl: Crawl) => Promise<T>,
): (crawl: Crawl) => Promise<T | Found> {
  let known: Found | undefined;
  return async (crawl) => {
    if (known) return known;
    const found = await find(crawl);
    const file = found?.files[0];
    if (file && isEventFile(file.path) && !isArchive(file.path))
      known = { ...found, files: [{ ...file, size: undefined }] };
    return found;
  };
}

export function sizeIn(text: string | null | undefined): number | undefined {
  return text && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

export function timeIn(text: string | null | undefined): number | undefined {
  return Date.parse(text ?? '') || undefined;
}
