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

/** The layout for a logdir that wrote none: "Server stats" if it has any of those tags, and otherwise nothing. */
export function builtInLayout(hasScalar: (tag: string) => boolean): LayoutCategory[] {
  const charts = SERVER_STATS.filter(({ tags }) => tags.some(hasScalar)).map(({ title, tags }) => ({
    title,
    kind: 'multiline' as const,
    patterns: tags.map((tag) => `${tag}$`),
  }));
  return charts.length > 0 ? [{ title: 'Server stats', closed: false, charts }] : [];
}

/** A scalar tag as it is shown. A layout's author knew the keys of `add_scalars` by `mainTag`, as TensorBoard does. */
export interface LayoutTag {
  name: string;
  mainTag?: string;
}

/**
 * A layout's pattern is anchored at the start only, and also matches a tag that equals it. A bad one spoils no other.
 */
export function matchLayoutTags(
  patterns: readonly string[],
  tags: readonly LayoutTag[],
): { tags: string[]; problems: string[] } {
  const matched = new Set<string>();
  const problems: string[] = [];
  for (const source of patterns) {
    const { pattern, problem } = compilePattern(source);
    const equal = tags.filter(({ name, mainTag }) => name === source || mainTag === source);
    for (const { name } of equal) matched.add(name);
    if (equal.length === 0 && source === '') problems.push('The layout has an empty pattern.');
    else if (equal.length === 0 && problem)
      problems.push(`The pattern “${source.slice(0, 80)}” is left out. ${describePatternProblem(problem)}`);
    if (!pattern || !source) continue;
    for (const { name, mainTag } of tags)
      if (pattern.testStart(name) || (mainTag !== undefined && pattern.testStart(mainTag))) matched.add(name);
  }
  return { tags: [...matched], problems };
}

interface Margin {
  value: string;
  lower: string;
  upper: string;
}

/** A margin over tags of `add_scalars` is one for each key, between that key's bounds. */
export function matchMargin(margin: Margin, tags: readonly LayoutTag[]): Margin[] {
  const names = new Set(tags.map(({ name }) => name));
  const ofKeys = tags
    .filter(({ mainTag }) => mainTag === margin.value)
    .map(({ name }) => {
      const key = name.slice(margin.value.length);
      const boundOf = (tag: string): string => (names.has(tag + key) ? tag + key : tag);
      return { value: name, lower: boundOf(margin.lower), upper: boundOf(margin.upper) };
    });
  return names.has(margin.value) || ofKeys.length === 0 ? [margin, ...ofKeys] : ofKeys;
}
