import { cleanAddress, hasScheme, parseUrl, withScheme } from '../../sources/address';

/** `here`: this page can show the link. `there`: only the page that made the link can reach its logs. */
type PastedLink = { opens: 'here' | 'there'; url: URL };

const folderOf = (url: URL): string => url.origin + url.pathname.replace(/\/(index(\.html)?)?$/, '');

/** Undefined if the text is a logdir's address, and not a link that Rankboard made. */
export function pastedLinkIn(text: string, pageUrl: string): PastedLink | undefined {
  const url = parseUrl(withScheme(cleanAddress(text)));
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const addresses = url.searchParams.getAll('logdir').filter(Boolean);
  if (addresses.length === 0 && !/^#view=\d/.test(url.hash)) return undefined;
  const areHosted = addresses.length > 0 && addresses.every((address) => hasScheme(withScheme(address)));
  return { opens: areHosted || folderOf(url) === folderOf(new URL(pageUrl)) ? 'here' : 'there', url };
}
