import type { LayoutCategory } from '../format/decode/summary';
import { compilePattern, describePatternProblem } from './pattern';

const SERVER_STATS = [
  { title: 'loss', tags: ['Loss/train', 'Loss/valid'] },
  { title: 'put_get_time', tags: ['put_time', 'get_time'] },
];

/** Categories with one title become one, and a chart that several runs wrote appears once. */
export function mergeLayouts(layouts: readonly LayoutCategory[][]): LayoutCategory[] {
  const byTitle = new Map<string, LayoutCategory>();
  const seen = new Set<string>();
  for (const { title, closed, charts } of layouts.flat()) {
    const category = byTitle.get(title) ?? { title, closed, charts: [] };
    byTitle.set(title, category);
    for (const chart of charts) {
      const key = JSON.stringify([title, chart]);
      if (!seen.has(key)) category.charts.push(chart);
      seen.add(key);
    }
  }
  return [...byTitle.values()];
}

/** What a logdir with no layout of its own gets. */
export function builtInLayout(hasScalar: (tag: string) => boolean): LayoutCategory[] {
  const charts = SERVER_STATS.filter(({ tags }) => tags.some(hasScalar)).map(({ title, tags }) => ({
    title,
    kind: 'multiline' as const,
    patterns: tags.map((tag) => `${tag}$`),
  }));
  return charts.length > 0 ? [{ title: 'Server stats', closed: false, charts }] : [];
}

/** A layout's pattern is anchored at the start only, and also matches a tag that equals it. A bad one spoils no other. */
export function matchLayoutTags(
  patterns: readonly string[],
  tags: readonly string[],
): { tags: string[]; problems: string[] } {
  const matched = new Set<string>();
  const problems: string[] = [];
  for (const source of patterns) {
    const { pattern, problem } = compilePattern(source);
    if (tags.includes(source)) matched.add(source);
    else if (source === '') problems.push('The layout has an empty pattern.');
    else if (problem)
      problems.push(`The pattern “${source.slice(0, 80)}” is left out. ${describePatternProblem(problem)}`);
    if (pattern && source) for (const tag of tags) if (pattern.testStart(tag)) matched.add(tag);
  }
  return { tags: [...matched], problems };
}
