import DOMPurify from 'dompurify';
import { Marked } from 'marked';

/** Nothing here can load or run anything, or take input. */
const ALLOWED_TAGS = [
  ...['p', 'br', 'hr', 'blockquote', 'pre', 'code', 'a', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'ul', 'ol', 'li'],
  ...['b', 'strong', 'i', 'em', 'del', 'sub', 'sup', 'table', 'thead', 'tbody', 'tr', 'th', 'td'],
];
const LAYOUT_ATTRIBUTES = ['align', 'start', 'colspan', 'rowspan'];
const ALLOWED_ATTR = ['href', ...LAYOUT_ATTRIBUTES];
const TAG = /<(?:(\/?)([a-z][a-z\d]*)([\s/][^<>]*)?>)?/gi;
const ATTRIBUTE = new RegExp(`\\s(${ALLOWED_ATTR.join('|')})=("[^"]*"|'[^']*'|[^\\s"']+)`, 'gi');

const escaped = (text: string): string => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/**
 * Escapes tags that are not allowed, so that they show as written: `<unk>` and `<eos>` are words in a language model's
 * samples. Drops attributes that are not allowed, since even parsing an event handler is reported as a breach of the
 * Content-Security-Policy. Safety rests on DOMPurify, not on this.
 */
const escapeUnknownHtml = (html: string): string =>
  html.replace(TAG, (whole, slash: string, name: string = '', rest: string = '') =>
    ALLOWED_TAGS.includes(name.toLowerCase())
      ? `<${slash}${name}${rest.match(ATTRIBUTE)?.join('') ?? ''}>`
      : `&lt;${whole.slice(1)}`,
  );

const marked = new Marked({
  // In logs, `1e-3~1e-4, 32~64` and `3*224*224` are ranges and products, not strikethrough and emphasis. To marked,
  // undefined means "no match", and false means "use the usual rule".
  tokenizer: {
    del: (text) => (text.startsWith('~~') ? false : undefined),
    emStrong: (text, _, before = '') => (/^\*+\d/.test(text) && /[a-z\d*]/i.test(before) ? undefined : false),
  },
  renderer: {
    html: ({ text }) => escapeUnknownHtml(text),
    // Text after an inline `<code>` or `<pre>` would pass as it is.
    text: (token) => 'escaped' in token && token.escaped === true && escapeUnknownHtml(token.text),
    image: ({ href, text }) => `<a href="${escaped(href)}">[image${text ? `: ${escaped(text)}` : ''}]</a>`,
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
});

/** What cannot be parsed stays plain text. */
function htmlOf(text: string): string {
  try {
    return marked.parse(text, { async: false });
  } catch {
    return `<p>${escaped(text)}</p>`;
  }
}

export const renderMarkdown = (text: string): Node => sanitised(htmlOf(text));

/** Each cell is Markdown. Sanitising them together takes a fraction of the time. */
export function renderMarkdownTable(rows: string[][]): Node {
  const cellsOf = (row: string[]): string => row.map((cell) => `<td>${htmlOf(cell)}</td>`).join('');
  return sanitised(`<table>${rows.map((row) => `<tr>${cellsOf(row)}</tr>`).join('')}</table>`);
}

function sanitised(html: string): Node {
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ADD_URI_SAFE_ATTR: LAYOUT_ATTRIBUTES,
    ALLOWED_URI_REGEXP: /^(https?:\/\/|mailto:)/i,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });

  if (!fragment) return document.createTextNode(html);
  for (const link of fragment.querySelectorAll<HTMLAnchorElement>('a[href]'))
    Object.assign(link, { target: '_blank', rel: 'noopener noreferrer', title: link.href });
  // In the page's outline, a log's headings come under the panel's title.
  for (const heading of fragment.querySelectorAll('h1, h2, h3, h4, h5, h6')) heading.setAttribute('aria-level', '4');
  return fragment;
}
