import type { Block } from '../../../analysis/text/blocks';
import { searchPattern } from '../../../analysis/text/search';
import { pagePart } from '../../../store/page-parts';

export type BlockContent = Pick<Block, 'kind' | 'text' | 'changes'>;

const loadMarkdown = pagePart(() => import('./markdown'));

function element(name: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/** Gives the function that builds a block, once what that needs has loaded. */
export async function builderOf({ kind, text, changes = [] }: BlockContent): Promise<() => Node> {
  const rows = (): string[][] => JSON.parse(text);
  const rawRow = (row: string[]): Node => element('tr', ...row.map((cell) => element('td', element('pre', cell))));
  switch (kind) {
    case 'markdown':
    case 'table': {
      const { renderMarkdown, renderMarkdownTable } = await loadMarkdown();
      return () => (kind === 'table' ? renderMarkdownTable(rows()) : renderMarkdown(text));
    }
    case 'raw-table':
      return () => element('table', element('tbody', ...rows().map(rawRow)));
    case 'caption':
      return () => element('p', text);
    case 'added':
    case 'removed':
      return () => element('pre', element(kind === 'added' ? 'ins' : 'del', ...wrapped(text, changes, 'strong')));
    default:
      return () => element('pre', text);
  }
}

function wrapped(text: string, spans: readonly [number, number][], name: string): (Node | string)[] {
  return [
    ...spans.flatMap(([start, end], index) => [
      text.slice(spans[index - 1]?.[1] ?? 0, start),
      element(name, text.slice(start, end)),
    ]),
    text.slice(spans.at(-1)?.[1] ?? 0),
  ];
}

export function markMatches(root: HTMLElement, search: string): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const pattern = searchPattern(search);
  for (const node of nodes) {
    const spans = [...node.data.matchAll(pattern)].map((match): [number, number] => [
      match.index,
      match.index + match[0].length,
    ]);
    if (spans.length > 0) node.replaceWith(...wrapped(node.data, spans, 'mark'));
  }
}
