import type { TagEntry } from '../../model/catalog';
import { groupBy } from '../../model/multimap';
import { meaningOf } from '../../model/tag-meaning';
import { type Panel, panelIdOf, type Section } from './panels';

/** One chart for a metric's training and validation tags, with the training tag first. */
function pairPanel(tags: TagEntry[]): Panel {
  const ordered = tags.toSorted((a, b) => Number(meaningOf(a.name)?.isHeldOut) - Number(meaningOf(b.name)?.isHeldOut));
  const names = ordered.map(({ name }) => name);
  const title = names.join(', ');
  return { id: `pair:${title}`, kind: 'scalar', title, tags, series: names.map((tag) => ({ tag })), problems: [] };
}

const isMinor = ({ kind, tags }: Panel): boolean => kind === 'scalar' && tags.every((tag) => tag.isMinor);

const hasScalars = ({ panels }: Section): boolean => panels.some(({ kind }) => kind === 'scalar');

/** Moves key metrics before the tag groups, and constants and counters behind. A pair's tags keep their own cards too. */
export function withKeySections(layouts: readonly Section[], groups: readonly Section[]): Section[] {
  const all = groups.flatMap(({ panels }) => panels);
  const byId = new Map(all.map((panel) => [panel.id, panel]));
  const laidOut = new Set(layouts.flatMap(({ isOpen, panels }) => (isOpen ? panels : []).flatMap(({ tags }) => tags)));
  const keyTags = all
    .flatMap(({ tags }) => tags.filter((tag) => tag.keyPlace !== undefined && !laidOut.has(tag)))
    .sort((a, b) => Number(a.keyPlace) - Number(b.keyPlace));
  // If a layout already shows the losses and scores, throughput alone does not earn a section of key metrics.
  const hasResults = laidOut.size === 0 || keyTags.some(({ name }) => meaningOf(name)?.meaning !== 'throughput');
  const key = new Set(
    [...groupBy(hasResults ? keyTags : [], ({ keyPlace }) => keyPlace).values()].flatMap((tags) =>
      tags.length > 1 ? pairPanel(tags) : (byId.get(panelIdOf(tags[0])) ?? []),
    ),
  );
  const minor = new Set(all.filter((panel) => !key.has(panel) && isMinor(panel)));
  if (all.every((panel) => panel.kind !== 'scalar' || minor.has(panel))) minor.clear();
  const rest = groups.map((section) => ({
    ...section,
    panels: section.panels.filter((panel) => !key.has(panel) && !minor.has(panel)),
  }));
  return [
    ...layouts,
    { id: 'key', title: 'Key metrics', isOpen: true, panels: [...key] },
    ...rest.filter(hasScalars),
    { id: 'minor', title: 'Constants and counters', isOpen: true, panels: [...minor] },
    ...rest.filter((section) => !hasScalars(section)),
  ];
}
