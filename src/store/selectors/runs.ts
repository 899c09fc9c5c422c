import type { RunFinding } from '../../engine/findings/search';
import type { Catalog, RunEntry } from '../../model/catalog';
import { type Grouping, groupRuns, type RunGroup } from '../../model/grouping';
import { compilePattern } from '../../model/pattern';
import type { State } from '../store';
import { type ChartSettings, DEFAULT_SETTINGS, type RankMode, type Settings, type View } from '../view/view';
import { memoLast } from './memo';

/** Past this many ranks, single lines hide each other. */
const MAX_OVERLAID_RANKS = 16;
const MAX_OVERLAID_RUNS = 200;
const MAX_FLAGGED_OVER_BAND = 6;

/** A filter's test, which also takes the text as it stands: a name may be no valid pattern. Case is ignored. */
export function filterTest(filter: string): (name: string) => boolean {
  if (filter === '') return () => true;
  const { pattern } = compilePattern(filter, { ignoreCase: true });
  return (name) => name.includes(filter) || (pattern?.test(name) ?? false);
}

const labelsOf = memoLast(
  (styles: View['runStyles']) => new Map(styles.flatMap(({ run, label }) => (label ? [[run, label]] : []))),
);
const labellerOf = memoLast((labels: Map<string, string>) => (run: string) => labels.get(run) ?? run);

/** Gives a run's name as the user has set it. */
export const selectLabelOf = ({ view }: State): ((run: string) => string) => labellerOf(labelsOf(view.runStyles));

const listedOf = memoLast((runs: RunEntry[], filter: string, labelOf: (run: string) => string) => {
  const test = filterTest(filter);
  return filter ? runs.filter(({ name }) => test(name) || test(labelOf(name))) : runs;
});

/** The runs that pass "Filter runs", ticked or not. */
export const selectListedRuns = (state: State): RunEntry[] =>
  listedOf(state.catalog.runs, state.view.runFilter, selectLabelOf(state));

const visibleOf = memoLast((listed: RunEntry[], { mode, runs }: View['selection']) => {
  const named = new Set(runs);
  return new Set(listed.map(({ name }) => name).filter((name) => named.has(name) === (mode === 'only')));
});

/** The runs that are drawn, in the catalog's order. */
export const selectVisibleRuns = (state: State): ReadonlySet<string> =>
  visibleOf(selectListedRuns(state), state.view.selection);

const groupsOf = memoLast((runs: RunEntry[], groups: Catalog['groups'], grouping: Grouping) =>
  groupRuns({ runs, groups }, grouping),
);

export const selectGroups = ({ catalog, view }: State): RunGroup[] =>
  groupsOf(catalog.runs, catalog.groups, view.grouping);

const comparedOf = memoLast((groups: RunGroup[], visible: ReadonlySet<string>): RunGroup[] => {
  if (!groups.some(({ runs }) => runs.length > 1)) return [{ name: 'All runs', runs: [...visible], areRanks: false }];
  return groups
    .map((group) => ({ ...group, runs: group.runs.filter((run) => visible.has(run)) }))
    .filter(({ runs }) => runs.length > 0);
});

/** The visible runs in the groups that the rank modes compare. With no groups, all runs are one. */
export const selectComparedGroups = (state: State): RunGroup[] =>
  comparedOf(selectGroups(state), selectVisibleRuns(state));

export function selectMode(state: State): RankMode {
  if (state.view.settings.mode) return state.view.settings.mode;
  const isGrouped = selectGroups(state).length > 0;
  const isCrowded = isGrouped && selectComparedGroups(state).some(({ runs }) => runs.length > MAX_OVERLAID_RANKS);
  return isCrowded || selectVisibleRuns(state).size > MAX_OVERLAID_RUNS ? 'band' : 'overlay';
}

/** Stays the same while a live job changes a finding's figures. */
export function findingId({ kind, group, ranks }: RunFinding): string {
  return `${kind} ${group} ${ranks.join(',')}`;
}

const activeOf = memoLast(
  (findings: RunFinding[] | undefined, dismissed: string[], isExcerpt: boolean) =>
    findings?.filter((each) => !dismissed.includes(findingId(each)) && !(isExcerpt && each.kind === 'missing-rank')) ??
    [],
);

export const selectActiveFindings = ({ findings, view }: State): RunFinding[] =>
  activeOf(findings, view.dismissedFindings, view.isExcerpt);

const flaggedOf = memoLast(
  (findings: RunFinding[]) =>
    new Map(findings.toReversed().flatMap(({ runs, message }) => runs.map((run) => [run, message]))),
);

/** Each blamed run, with the first finding's sentence. */
export const selectFlaggedRuns = (state: State): ReadonlyMap<string, string> => flaggedOf(selectActiveFindings(state));

const drawnOverOf = memoLast((spotlight: string[], findings: RunFinding[]) => [
  ...new Set([...spotlight, ...findings.flatMap(({ runs }) => runs).slice(0, MAX_FLAGGED_OVER_BAND)]),
]);

export const selectDrawnOver = (state: State): string[] =>
  drawnOverOf(state.view.spotlight, selectActiveFindings(state));

const pageSettingsOf = memoLast((own: ChartSettings, mode: RankMode): Settings => ({
  ...DEFAULT_SETTINGS,
  ...own,
  mode,
}));

export const selectPageSettings = (state: State): Settings => pageSettingsOf(state.view.settings, selectMode(state));

/** A new object for a panel with settings of its own, so compare it shallowly. */
export function selectSettings(state: State, panelId: string): Settings {
  const own = state.view.panels[panelId];
  return own ? { ...selectPageSettings(state), ...own } : selectPageSettings(state);
}
