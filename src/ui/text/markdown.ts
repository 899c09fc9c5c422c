import DOMPurify from 'dompurify';
import { Marked } from 'marked';

/** Nothing here can load or run anything, or take input. */
const ALLOWED_TAGS = [
  ...['p', 'br', 'hr', 'blockquote', 'pre', 'code', 'a', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'ul', 'ol', 'li'],
  ...['b', 'strong', 'i', 'em', 'del', 'sub', 'sup', 'table', 'thead', 'tbody', 'tr', 'th', 'td'],
];
const OPENING_BRACKET = /<(?:\/?([a-z][a-z\d]*)(?=[\s/>]))?/gi;
const PLAIN_CELL = /^(?![-\d.]+\s|-+$)[\p{L}\p{N}.,-][\p{L}\p{N} .,-]*$/u;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

const marked = new Marked({
  renderer: {
    // Other tags are shown as written: `<unk>` and `<eos>` are words in a language model's samples.
    html: ({ text }) =>
      text.replace(OPENING_BRACKET, (start, name?: string) =>
        name && ALLOWED_TAGS.includes(name.toLowerCase()) ? start : `&lt;${start.slice(1)}`,
      ),
    image: ({ href, text }) => `<a href="${escaped(href)}">[image${text ? `: ${escaped(text)}` : ''}]</a>`,
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
});

/** Sanitised Markdown. What cannot be parsed, such as quotes nested thousands deep, stays plain text. */
export function renderMarkdown(text: string): Node {
  // Most cells of a tensor are a word or a number.
  if (PLAIN_CELL.test(text) && !text.includes('www.')) return paragraphOf(text);
  let html: string;
  try {
    html = marked.parse(text, { async: false });
  } catch {
    return paragraphOf(text);
  }
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS,
    ALLOWED_ATTR: ['href', 'align', 'start', 'colspan', 'rowspan'],
    ADD_URI_SAFE_ATTR: ['align', 'start', 'colspan', 'rowspan'],
    ALLOWED_URI_REGEXP: /^(https?:\/\/|mailto:)/i,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) return paragraphOf(text);
  for (const link of fragment.querySelectorAll<HTMLAnchorElement>('a[href]'))
    Object.assign(link, { target: '_blank', rel: 'noopener noreferrer', title: link.href });
  // In the page's outline, a log's headings come under the panel's title.
  for (const heading of fragment.querySelectorAll('h1, h2, h3, h4, h5, h6')) heading.setAttribute('aria-level', '4');
  return fragment;
}

const paragraphOf = (textContent: string): Node => Object.assign(document.createElement('p'), { textContent });
