import type { Catalog } from '../../model/catalog';
import { groupRuns } from '../../model/grouping';
import { idAt, partsOfId } from '../../model/run-id';
import type { RunFinding } from '../../protocol/changes';
import { type ComparisonChoice, DEFAULT_VIEW, type PanelSettings, type View } from './view';

// A view refers to runs and groups by id. In the page a logdir keeps its place while it is open, so places can have
// gaps. In a link, a saved view or a snapshot they count from 0: hosted logdirs first, in the order of their addresses.

/**
 * Marks a reference to a run by its name, as version 1 had them. It becomes an id once a run with that name is open.
 */
const BY_NAME = 'name:';

/** Matching places takes quadratic time, and a link can name any number of them. */
const MAX_PLACES = 1000;

export const byName = (name: string): string => BY_NAME + name;

/** Stays the same while a live job changes a finding's figures. */
export function findingId({
  kind,
  ranks,
  groupId,
  step,
}: Pick<RunFinding, 'kind' | 'ranks' | 'groupId'> & Partial<RunFinding>): string {
  // Whoever dismisses one of these still wants to hear of the next.
  const which = kind === 'stall' || kind === 'loss-spike' ? `@${step}` : '';
  return `${kind}${which} ${ranks.join(',')} ${groupId}`;
}

type Change = (id: string) => string | undefined;

/** Passes every reference to a run, and to a finding's group, through a change. Undefined removes it. */
export function mapReferences(view: View, change: Change, changeGroup = change): View {
  const list = (ids: string[]): string[] => [...new Set(ids.flatMap((id) => change(id) ?? []))];
  const settingsOf = <Own extends PanelSettings>({ ...own }: Own): Own => {
    if (own.reference) own.reference = change(own.reference) ?? '';
    if (own.against?.run !== undefined) own.against = { ...own.against, run: change(own.against.run) };
    return own;
  };
  const withBaseline = <Own extends ComparisonChoice>(own: Own): Own =>
    own.baseline === undefined ? own : { ...own, baseline: change(own.baseline) };
  const withJob = <Own extends { job?: string }>(own: Own): Own =>
    own.job === undefined ? own : { ...own, job: change(own.job) };
  const { against } = view.profile;
  return {
    ...view,
    profile: withJob(against ? { ...view.profile, against: withJob(against) } : view.profile),
    comparison: withBaseline(view.comparison),
    tables: view.tables.map(withBaseline),
    customCharts: view.customCharts.map((chart) => (chart.runs ? { ...chart, runs: list(chart.runs) } : chart)),
    selection: { mode: view.selection.mode, runs: list(view.selection.runs) },
    spotlight: list(view.spotlight),
    runStyles: view.runStyles.flatMap((style) => list([style.run]).map((run) => ({ ...style, run }))),
    settings: settingsOf(view.settings),
    panels: Object.fromEntries(Object.entries(view.panels).map(([id, own]) => [id, settingsOf(own)])),
    ranksTab: view.ranksTab.runs ? { ...view.ranksTab, runs: list(view.ranksTab.runs) } : view.ranksTab,
    dismissedFindings: view.dismissedFindings.flatMap((id) => {
      const [, start = '', group = id] = /^(\S* \S* )(.*)$/s.exec(id) ?? [];
      const changed = changeGroup(group);
      return changed === undefined ? [] : start + changed;
    }),
  };
}

function referencesIn(view: View): string[] {
  const ids: string[] = [];
  mapReferences(view, (id) => (ids.push(id), id));
  return ids;
}

function placesOfRunsIn(view: View): number[] {
  return referencesIn(view).flatMap((id) => partsOfId(id)?.place ?? []);
}

function withPlaces(view: View, placeOf: (old: number) => number | undefined): View {
  const change: Change = (id) => {
    const { place, path = '' } = partsOfId(id) ?? {};
    if (place === undefined) return id;
    const next = placeOf(place);
    return next === undefined ? undefined : idAt(next, path);
  };
  const chosenDirs = view.chosenDirs.flatMap(({ logdir: old, dirs }) => {
    const logdir = placeOf(old);
    return logdir === undefined ? [] : [{ logdir, dirs }];
  });
  return { ...mapReferences(view, change), chosenDirs };
}

/** Removes all references to some logdirs. If only their runs were ticked, all runs are ticked again. */
export function withoutPlaces(view: View, isLeftOut: (place: number) => boolean): View {
  const { selection, ranksTab, ...rest } = withPlaces(view, (place) => (isLeftOut(place) ? undefined : place));
  const isEmptied = (runs: string[] | undefined, before: string[] = []): boolean =>
    runs?.length === 0 && before.length > 0;
  const { runs: _, ...withoutRuns } = ranksTab;
  return {
    ...rest,
    selection: isEmptied(selection.runs, view.selection.runs) ? DEFAULT_VIEW.selection : selection,
    ranksTab: isEmptied(ranksTab.runs, view.ranksTab.runs) ? withoutRuns : ranksTab,
    logdirNames: view.logdirNames.map((name, place) => (isLeftOut(place) ? '' : name)),
  };
}

/** Gives each reference by name the id of the run or group that now has the name. The same view if none is given one. */
export function withIdsForNames(view: View, catalog: Catalog): View {
  if (!referencesIn(view).some((id) => id.startsWith(BY_NAME))) return view;
  const idsOf = (named: { id: string; name: string }[]): [string, string][] =>
    named.map(({ id, name }) => [byName(name), id]);
  // While only one of two logdirs has been listed, its runs do not yet have its name before theirs.
  const prefixed = catalog.runs.map(({ id, name, logdir }) => ({ id, name: `${logdir}/${name}` }));
  const runs = new Map([...idsOf(prefixed), ...idsOf(catalog.runs)]);
  const groups = new Map([...runs, ...idsOf(catalog.groups), ...idsOf(groupRuns(catalog, view.grouping))]);
  const next = mapReferences(
    view,
    (id) => runs.get(id) ?? id,
    (id) => groups.get(id) ?? id,
  );
  return JSON.stringify(next) === JSON.stringify(view) ? view : next;
}

export interface PlacedLogdir {
  place: number;
  name: string;
}

/** Renumbers places from 0 for a link, a saved view or a snapshot, in the order of `logdirs`. */
export function withSharedPlaces(view: View, logdirs: readonly PlacedLogdir[]): View {
  const ofRuns = placesOfRunsIn(view);
  const others = [...ofRuns, ...view.chosenDirs.map(({ logdir }) => logdir)].sort((a, b) => a - b);
  const order = [...new Set([...logdirs.map(({ place }) => place), ...others])];
  const nameAt = (place: number): string =>
    logdirs.find((each) => each.place === place)?.name ?? view.logdirNames[place] ?? '';
  const logdirNames = ofRuns.length > 0 && order.length > 1 ? order.map(nameAt) : [];
  return { ...withPlaces(view, (place) => order.indexOf(place)), logdirNames };
}

/**
 * Renumbers a shared view's places to those of this page. Its first logdirs go to `fixedPlaces`. The others are matched
 * to the `open` ones, by name and then in order. Any that remain get free places, for logdirs that open later.
 */
export function withOwnPlaces(view: View, fixedPlaces: readonly number[], open: readonly PlacedLogdir[]): View {
  const wanted = [
    ...new Set([...view.logdirNames.keys(), ...placesOfRunsIn(view), ...view.chosenDirs.map(({ logdir }) => logdir)]),
  ];
  const places = new Map(fixedPlaces.entries());
  const isFree = (place: number): boolean => ![...places.values()].includes(place);
  const assign = (placeFor: (shared: number) => number | undefined): void => {
    for (const shared of wanted.sort((a, b) => a - b).slice(0, MAX_PLACES)) {
      const place = places.get(shared) ?? placeFor(shared);
      if (place !== undefined) places.set(shared, place);
    }
  };
  assign((shared) => open.find(({ place, name }) => name === view.logdirNames[shared] && isFree(place))?.place);
  assign(() => open.find(({ place }) => isFree(place))?.place);
  assign(() => lowestPlace(isFree));
  const names = new Map([...places].map(([shared, place]) => [place, view.logdirNames[shared]]));
  const length = view.logdirNames.length > 0 ? Math.max(...places.values()) + 1 : 0;
  return {
    ...withPlaces(view, (shared) => places.get(shared)),
    logdirNames: Array.from({ length }, (_, place) => names.get(place) ?? ''),
  };
}

export function lowestPlace(isFree: (place: number) => boolean): number {
  let place = 0;
  while (!isFree(place)) place++;
  return place;
}
