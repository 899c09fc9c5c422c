import { lruMemoize } from 'reselect';
import type { Catalog } from '../../model/catalog';
import { groupBy } from '../../model/multimap';
import type { State } from '../store';
import type { CustomChart, View } from '../view/view';
import { withKeySections } from './key-sections';
import {
  absentPanel,
  customPanel,
  layoutPanel,
  type Panel,
  type ScalarTags,
  type Section,
  tagPanels,
  twinPanelIdOf,
  twinsKeyOf,
} from './panels';
import { isWriteUp, selectIsReading, writeUpPanel } from './write-up';
import { evidenceOf, filterTest, selectVisibleRuns } from './runs';

// Arranges panels in sections: the dashboard, the log's own layouts, key metrics, and a section for each prefix of the
// tags. Filters, a finding's evidence and the user's folding are then applied in turn, each memoised.

export const DASHBOARD = 'dashboard';
/** A few tags outside any group, such as `loss` and `accuracy`, are what a log is about, so they come first. */
const MAX_HEADLINE_TAGS = 4;

const scalarsOf = lruMemoize(
  (tags: Catalog['tags']): ScalarTags =>
    new Map(tags.filter(({ kind }) => kind === 'scalar').map((tag) => [tag.name, tag])),
);

export const selectScalarTags = ({ catalog }: State): ScalarTags => scalarsOf(catalog.tags);

/** Up to the first slash that follows a name. */
function prefixOf(title: string): string {
  let start = 0;
  while (title[start] === '/') start++;
  const end = title.indexOf('/', start);
  return end < 0 ? title : title.slice(0, end);
}

/** Layouts, then tag groups. Scalars in no group share a section; any other kind fills a row anyway, and has its own. */
const sectionsOf = lruMemoize((tags: Catalog['tags'], layout: Catalog['layout']): Section[] => {
  const layouts = layout.map(({ title, closed, charts }) => ({
    id: `layout:${title}`,
    title,
    isOpen: !closed,
    panels: charts.map((chart, index) => {
      const copies = charts.slice(0, index).filter((other) => other.title === chart.title).length;
      return layoutPanel(`layout:${title}${copies || ''}\n${chart.title}`, chart, scalarsOf(tags));
    }),
  }));
  const panels = tagPanels(tags);
  const prefixes = panels.map(({ title }) => prefixOf(title));
  const shared = new Set(prefixes.filter((prefix, index) => prefix.length < panels[index].title.length));
  const sectionOf = ({ kind }: Panel, index: number): string | undefined =>
    kind === 'scalar' && !shared.has(prefixes[index]) ? undefined : prefixes[index];
  const groups = [...groupBy(panels, sectionOf)].map(([prefix, own]): Section =>
    prefix === undefined
      ? { id: 'ungrouped', title: 'Ungrouped', isOpen: true, panels: own }
      : { id: `group:${prefix}`, title: prefix, prefix, isOpen: true, panels: own },
  );
  const place = ({ prefix, panels }: Section): number =>
    prefix === undefined
      ? panels.length <= MAX_HEADLINE_TAGS
        ? -1
        : 1
      : panels.some(({ kind }) => kind === 'scalar')
        ? 0
        : 2;
  return [...layouts, ...groups.sort((a, b) => place(a) - place(b))];
});

const arrangedOf = lruMemoize((sections: Section[], layouts: number) =>
  withKeySections(sections.slice(0, layouts), sections.slice(layouts)),
);

/** The sections that come from the logs. With or without key metrics first, every tag has a panel in them. */
function ownSectionsOf({ tags, layout }: Catalog, leadsWithKeyMetrics = true): Section[] {
  const sections = sectionsOf(tags, layout);
  return leadsWithKeyMetrics ? arrangedOf(sections, layout.length) : sections;
}

const ownPanelsOf = lruMemoize(
  (sections: Section[]) => new Map(sections.flatMap(({ panels }) => panels.map((panel) => [panel.id, panel]))),
);

const dashboardOf = lruMemoize((catalog: Catalog, pins: string[], customCharts: CustomChart[]): Section => {
  const panels = [...new Set(pins)].map((id) => {
    if (isWriteUp(id)) return writeUpPanel(id);
    const custom = customCharts.find((chart) => chart.id === id);
    return custom
      ? customPanel(custom, scalarsOf(catalog.tags))
      : (ownPanelsOf(ownSectionsOf(catalog)).get(id) ?? absentPanel(id));
  });
  return { id: DASHBOARD, title: 'Dashboard', isOpen: true, panels };
});

const selectDashboard = ({ catalog, view }: State): Section => dashboardOf(catalog, view.pins, view.customCharts);

export function selectPanel(state: State, id: string | undefined): Panel | undefined {
  if (id === undefined) return undefined;
  return (
    ownPanelsOf(ownSectionsOf(state.catalog)).get(id) ?? selectDashboard(state).panels.find((panel) => panel.id === id)
  );
}

const matcherOf = lruMemoize(filterTest);

const shownOf = lruMemoize(
  (
    catalog: Catalog,
    dashboard: Section,
    visible: ReadonlySet<string>,
    filter: string,
    kind: View['kind'],
    leadsWithKeyMetrics: boolean,
  ): Section[] => {
    const matches = matcherOf(filter);
    const hasVisibleRun = catalog.runSets.map((runs) => runs.some((run) => visible.has(catalog.runs[run].id)));
    const isShown = (panel: Panel): boolean =>
      (kind === 'all' || panel.kind === kind) &&
      (panel.tags.length === 0 ||
        panel.ownRuns !== undefined ||
        panel.tags.some(({ runSet }) => hasVisibleRun[runSet])) &&
      (!filter || panel.tags.some(({ name }) => matches(name)) || matches(panel.title));
    // With a filter there is no section of key metrics, so that each tag is found once, in its own group.
    return [dashboard, ...ownSectionsOf(catalog, leadsWithKeyMetrics && !filter)]
      .map((section) => ({
        ...section,
        isOpen: section.isOpen || filter !== '',
        panels: section.panels.filter(isShown),
      }))
      .filter(({ panels }) => panels.length > 0);
  },
);

const toggledOf = lruMemoize((sections: Section[], openSections: View['openSections']) => {
  const own = sections.filter(({ id }) => id !== DASHBOARD).flatMap(({ panels }) => panels);
  const hasTwins = new Set<string | undefined>(own.filter(({ twinUnits }) => twinUnits).map(({ id }) => id));
  // A twin that a filter has found by itself stays where it is.
  const folded = groupBy(own, (panel) => (hasTwins.has(foldedUnder(panel)) ? foldedUnder(panel) : undefined));
  const withTwins = (panel: Panel): Panel[] => {
    if (hasTwins.has(foldedUnder(panel))) return [];
    return [panel, ...((openSections[twinsKeyOf(panel.id)] && folded.get(panel.id)) || [])];
  };
  return sections
    .map((section) => ({
      ...section,
      isOpen: openSections[section.id] ?? section.isOpen,
      panels: section.id === DASHBOARD || hasTwins.size === 0 ? section.panels : section.panels.flatMap(withTwins),
    }))
    .filter(({ panels }) => panels.length > 0);
});

export const foldedUnder = ({ id, tags }: Panel): string | undefined =>
  id.startsWith('scalar:') && tags.length > 0 ? twinPanelIdOf(tags[0]) : undefined;

const aloneOf = lruMemoize((section: Section) => [section]);

export const EVIDENCE = 'evidence';

/** A finding's charts stand side by side, in its order, whatever sections they are from. */
const gatheredOf = lruMemoize((sections: Section[], tags: string[] | undefined): Section[] => {
  if (!tags) return sections;
  const all = sections.flatMap(({ panels }) => panels);
  const panels = new Set(
    tags.flatMap(
      (tag) => all.find(({ id, tags: own }) => /^scalars?:/.test(id) && own.some(({ name }) => name === tag)) ?? [],
    ),
  );
  return panels.size > 0 ? [{ id: EVIDENCE, title: 'Evidence', isOpen: true, panels: [...panels] }] : sections;
});

export const ALONE = 'alone';

/** Each chart once, in the order named. A tag that no run has gets a card that says so. */
const unheadedOf = lruMemoize((sections: Section[], named: string[]): Section[] => {
  const all = sections.filter(({ id }) => !/^(dashboard$|layout:)/.test(id)).flatMap(({ panels }) => panels);
  const panelsOf = (tag: string): Panel[] => {
    const own = all.filter(({ title, tags }) => title === tag || tags.some(({ name }) => name === tag));
    return own.length > 0 ? own : [absentPanel(`scalar:${tag}`)];
  };
  const panels = named.length > 0 ? [...new Set([...new Set(named)].flatMap(panelsOf))] : all;
  return all.length > 0 ? [{ id: ALONE, title: 'Charts', isOpen: true, panels }] : [];
});

/** The sections and panels that pass the filters, and that a visible run has. */
export function selectSections(state: State): Section[] {
  if (selectIsReading(state)) return aloneOf(selectDashboard(state));
  const { catalog, view } = state;
  const shown = shownOf(
    catalog,
    selectDashboard(state),
    selectVisibleRuns(state),
    view.tagFilter,
    view.kind,
    view.leadsWithKeyMetrics && !view.chartsAlone,
  );
  if (view.chartsAlone) return unheadedOf(shown, view.chartsAlone);
  return toggledOf(gatheredOf(shown, evidenceOf(view)?.tags), view.openSections);
}

const runListsOf = lruMemoize((catalog: Catalog, visible: ReadonlySet<string>) => {
  const lists = new Map<string, string[]>();
  return ({ tags, ownRuns }: Panel): string[] => {
    const sets = [...new Set(tags.map(({ runSet }) => runSet))];
    const key = JSON.stringify([sets, ownRuns]);
    const shown = ownRuns ? new Set(ownRuns) : visible;
    const indices = (): number[] =>
      [...new Set(sets.flatMap((set) => catalog.runSets[set] ?? []))].sort((a, b) => a - b);
    const list =
      lists.get(key) ??
      indices()
        .map((index) => catalog.runs[index].id)
        .filter((run) => shown.has(run));
    lists.set(key, list);
    return list;
  };
});

/** Gives the visible runs that have any of a panel's tags, as the same array each time. */
export const selectRunsOf = (state: State): ((panel: Panel) => string[]) =>
  runListsOf(state.catalog, selectVisibleRuns(state));
