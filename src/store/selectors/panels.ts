import { parseFormula } from '../../analysis/formula/parse';
import { type LayoutChart, TAG_KINDS, type TagKind } from '../../format/decode/summary';
import type { TagEntry } from '../../model/catalog';
import { matchLayoutTags, matchMargin } from '../../model/layouts';
import { groupBy } from '../../model/multimap';
import { compilePattern, describePatternProblem } from '../../model/pattern';
import type { SeriesSpec } from '../../protocol/charts';
import type { CustomChart } from '../view/view';

/** One card on the page. */
export interface Panel {
  /** The same for the same tag or chart in any logdir, so that a view can be applied to another. */
  id: string;
  kind: TagKind;
  title: string;
  /** The tags that it shows and that exist. A panel that is no scalar chart has at most one. */
  tags: TagEntry[];
  series: SeriesSpec[];
  /** Bad patterns and absent tags, in sentences. */
  problems: string[];
  /**
   * A "twin" is the same metric logged against something other than steps, such as samples. These are the units of this
   * panel's twins, whose panels stay hidden until the user unfolds them.
   */
  twinUnits?: string[];
  /** Set on a chart that keeps its runs, whatever is ticked. */
  ownRuns?: string[];
}

/** Panels under one heading, which folds them. */
export interface Section {
  id: string;
  title: string;
  /** Set on a tag group: what its tags begin with, before the slash. */
  prefix?: string;
  isOpen: boolean;
  panels: Panel[];
}

/** A pattern that matches thousands of tags would make a chart that nobody can read. */
const MAX_SERIES = 100;

export const panelIdOf = ({ kind, name, mainTag }: TagEntry): string =>
  mainTag === undefined ? `${kind}:${name}` : `scalars:${mainTag}`;

/** For a twin tag, the id of the panel that it is folded under. */
export const twinPanelIdOf = ({ ownAxis }: TagEntry): string | undefined =>
  ownAxis?.twinOf === undefined ? undefined : `scalar:${ownAxis.twinOf}`;

/** The key in the view's `openSections` that says whether a panel's twins are unfolded. */
export const twinsKeyOf = (panelId: string): string => `twins:${panelId}`;

export const seriesName = (spec: SeriesSpec): string => ('tag' in spec ? spec.tag : spec.formula);

/** A panel per tag, except that the keys of one `add_scalars` call share one. */
export function tagPanels(tags: readonly TagEntry[]): Panel[] {
  const twins = groupBy(tags, twinPanelIdOf);
  return [...groupBy(tags, panelIdOf)].map(([id, own]) => ({
    id,
    kind: own[0].kind,
    title: own[0].mainTag ?? own[0].name,
    tags: own,
    series: own.map(({ name }) => ({ tag: name })),
    twinUnits: twins.get(id)?.map(({ ownAxis }) => ownAxis?.unit ?? ''),
    problems: [],
  }));
}

export type ScalarTags = ReadonlyMap<string, TagEntry>;

export function layoutPanel(id: string, chart: LayoutChart, scalars: ScalarTags): Panel {
  if (chart.kind === 'margin') {
    const series = chart.series
      .flatMap((margin) => matchMargin(margin, [...scalars.values()]))
      .map(({ value, lower, upper }) => ({ tag: value, margin: { lower, upper } }));
    return chartPanel(id, chart.title, series, [], scalars);
  }
  const { tags, problems } = matchLayoutTags(chart.patterns, [...scalars.values()]);
  if (tags.length + problems.length === 0)
    problems.push(`No tag matches ${chart.patterns.join(' or ') || 'this chart'}.`);
  return chartPanel(
    id,
    chart.title,
    tags.map((tag) => ({ tag })),
    problems,
    scalars,
  );
}

export function customPanel({ id, tags, pattern: source, formulas, runs }: CustomChart, scalars: ScalarTags): Panel {
  const { pattern, problem } = compilePattern(source);
  const matched = source && pattern ? [...scalars.keys()].filter((tag) => pattern.test(tag)) : [];
  const problems = problem ? [`The pattern is left out. ${describePatternProblem(problem)}`] : [];
  if (source && pattern && matched.length === 0) problems.push(`No tag matches ${source}.`);
  const series = [
    ...[...new Set([...tags, ...matched])].map((tag) => ({ tag })),
    ...formulas.map((formula) => ({ formula })),
  ];
  const title = [...tags, ...(source ? [source] : []), ...formulas].join(', ') || 'New chart';
  return { ...chartPanel(id, title, series, problems, scalars), ownRuns: runs };
}

function chartPanel(id: string, title: string, all: SeriesSpec[], problems: string[], scalars: ScalarTags): Panel {
  const series = all.slice(0, MAX_SERIES);
  if (all.length > series.length) problems.push(`Only the first ${MAX_SERIES} of ${all.length} tags are drawn.`);
  const named = series.flatMap((spec) => {
    if ('tag' in spec) return spec.tag;
    const { formula, problem } = parseFormula(spec.formula, (tag) => scalars.has(tag));
    if (problem) problems.push(`The formula is left out. ${describePatternProblem(problem)}`);
    return formula?.tags ?? [];
  });
  const absent = [...new Set(named)].filter((tag) => !scalars.has(tag));
  if (absent.length > 0) problems.push(absenceOf(absent));
  return {
    id,
    kind: 'scalar',
    title,
    series,
    problems,
    tags: [...new Set(named)].flatMap((tag) => scalars.get(tag) ?? []),
  };
}

const absenceOf = (tags: string[]): string => `Absent from these logs: ${tags.join(', ')}.`;

/** Stands for a pinned panel that these logs do not have, so that the pin is kept. */
export function absentPanel(id: string): Panel {
  const [prefix] = id.split(':');
  const title = id.slice(prefix.length + 1).replace(/^.*\n/s, '');
  const kind = TAG_KINDS.find((each) => each === prefix) ?? 'scalar';
  return { id, kind, title, tags: [], series: [], problems: [absenceOf([title])] };
}
