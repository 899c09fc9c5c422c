import { Parser } from 'htmlparser2';
import * as v from 'valibot';
import { parseJson } from '../../format/bytes';
import { decodePath, encodeSegment, isInside, parseUrl } from '../address';
import type { FileEntry } from '../source';
import { timeIn } from './lone-file';

// Reads a web server's listing of one folder, as HTML or as JSON. It has nothing to do with a logdir's own index.

interface Child extends Omit<FileEntry, 'path' | 'location'> {
  name: string;
  /** Kept as given, since a name that is not UTF-8 cannot be encoded back. */
  url: string;
  isFolder: boolean;
}

export interface IndexPage {
  /** `other` is any web page: its links may be a listing, or only a site's. */
  style: 'index' | 'python' | 'other';
  children: Child[];
  asksForPassword?: boolean;
  /** The logdir that a page written by `rankboard publish` opens. */
  publishedLogdir?: string;
}

/** nginx's rows and Caddy's. */
const Rows = v.array(
  v.object({
    name: v.string(),
    type: v.optional(v.string()),
    is_dir: v.optional(v.boolean()),
    is_symlink: v.optional(v.boolean()),
    size: v.optional(v.number()),
    mtime: v.optional(v.string()),
    mod_time: v.optional(v.string()),
  }),
);
const NGINX_FACTS = /^\s*(\d\d-[A-Z][a-z]{2}-\d{4} \d\d:\d\d)\s+(\d{1,15})\s*$/;
const ROUNDED_SIZE = /\d\d:\d\d\s+(\d{1,15}(?:\.\d+)?)([KMGT]?)(?:\s|$)/;
const MOST_FACT_CHARACTERS = 300;

/** `folderUrl` is the page's own address, with its last slash. */
export function parseIndexPage(text: string, folderUrl: string): IndexPage {
  const json = /^\s*\[/.test(text) ? parseJson(text) : undefined;
  if (!v.is(Rows, json)) return parseHtml(text, folderUrl);
  const children = json.flatMap((row): Child[] => {
    const name = row.name.replace(/\/$/, '');
    if (name.includes('/') || !isInside(name)) return [];
    const isFolder = row.type === 'directory' || row.is_dir === true || name !== row.name;
    const url = folderUrl + encodeSegment(name) + (isFolder ? '/' : '');
    const time = row.mtime ?? row.mod_time;
    // Caddy may describe a link and not its target.
    const facts =
      row.is_symlink || row.size === undefined
        ? { sizeHint: row.size }
        : { size: row.size, modifiedMs: timeIn(time), version: `${row.size} ${time}` };
    return [{ name, url, isFolder, ...facts }];
  });
  return { style: 'index', children };
}

function parseHtml(html: string, folderUrl: string): IndexPage {
  const page: IndexPage = { style: 'other', children: [] };
  const rows = new Map<string, { child: Child; after: string }>();
  let row: { after: string } | undefined;
  let inside: 'title' | 'a' | undefined;
  let title = '';
  const parser = new Parser({
    onopentag(tag, attributes) {
      if (tag === 'title' || tag === 'a') inside = tag;
      if (tag === 'td' && row) row.after += ' ';
      if (tag === 'input' && attributes.type?.toLowerCase() === 'password') page.asksForPassword = true;
      if (tag === 'meta' && attributes.name === 'rankboard-logdir') page.publishedLogdir = attributes.content;
      if (tag !== 'a') return;
      const child = childAt(attributes.href ?? '', folderUrl);
      row = child && rows.set(child.name, { child, after: '' }).get(child.name);
    },
    onclosetag(tag) {
      if (tag === inside) inside = undefined;
    },
    ontext(text) {
      if (inside === 'title') title += text;
      if (!inside && row) row.after = (row.after + text).slice(0, MOST_FACT_CHARACTERS);
    },
  });
  parser.end(html);
  if (/^\s*Index of /.test(title)) page.style = 'index';
  if (/^\s*Directory listing for /.test(title)) page.style = 'python';
  page.children = Array.from(rows.values(), ({ child, after }) => ({ ...child, ...factsIn(after) }));
  return page;
}

/** Only a link to exactly one segment below the folder counts: the rest sort, climb or leave. */
function childAt(href: string, folderUrl: string): Child | undefined {
  const url = parseUrl(href, folderUrl);
  const folder = new URL(folderUrl);
  if (url?.origin !== folder.origin || url.href !== url.origin + url.pathname) return undefined;
  const isFolder = url.pathname.endsWith('/');
  const segments = url.pathname.split('/').slice(0, isFolder ? -1 : undefined);
  const name = decodePath(segments.pop() ?? '');
  const isBelow = decodePath(`${segments.join('/')}/`) === decodePath(folder.pathname);
  return isBelow && isInside(name) && !name.includes('/') ? { name, url: url.href, isFolder } : undefined;
}

/** Reads the text after a link: nginx's time and exact size, or a rounded size such as Apache's. */
function factsIn(text: string): Partial<Child> {
  const [, time, size] = NGINX_FACTS.exec(text) ?? [];
  if (time)
    return { size: Number(size), version: `${size} ${time}`, modifiedMs: timeIn(`${time.replaceAll('-', ' ')} GMT`) };
  const [, amount, unit] = ROUNDED_SIZE.exec(text) ?? [];
  return amount ? { sizeHint: Math.round(Number(amount) * 1024 ** ' KMGT'.indexOf(unit || ' ')) } : {};
}
