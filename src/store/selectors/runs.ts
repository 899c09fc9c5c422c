import { lruMemoize } from 'reselect';
import { isNote } from '../../analysis/findings/finding';
import { type Catalog, ownNameOf, type RunEntry } from '../../model/catalog';
import { type Grouping, groupRuns, type RunGroup } from '../../model/grouping';
import { compilePattern } from '../../model/pattern';
import { partsOfId } from '../../model/run-id';
import type { RunFinding } from '../../protocol/changes';
import type { State } from '../store';
import { findingId } from '../view/run-references';
import {
  type ChartSettings,
  DEFAULT_SETTINGS,
  type PanelSettings,
  type RankMode,
  type Settings,
  type View,
} from '../view/view';

/** Past this many ranks, single lines hide each other. */
const MAX_OVERLAID_RANKS = 16;
const MAX_OVERLAID_RUNS = 200;
const MAX_FLAGGED_OVER_BAND = 6;

/** A filter matches as a pattern that ignores case, and also as plain text, since a name may be no valid pattern. */
export function filterTest(filter: string): (name: string) => boolean {
  if (filter === '') return () => true;
  const { pattern } = compilePattern(filter, { ignoreCase: true });
  return (name) => name.includes(filter) || (pattern?.test(name) ?? false);
}

const ALL_RUNS = { id: 'all', name: 'All runs' };

const namerOf = lruMemoize((runs: RunEntry[], jobs: Catalog['groups'], groups: RunGroup[]) => {
  const names = new Map([ALL_RUNS, ...jobs, ...groups, ...runs].map(({ id, name }) => [id, name]));
  return (id: string): string => names.get(id) ?? partsOfId(id)?.path ?? id.slice(id.indexOf(':') + 1);
});

/** Gives the original name of a run or a group by its id, even if the user has renamed it. */
export const selectNameOf = (state: State): ((id: string) => string) =>
  namerOf(state.catalog.runs, state.catalog.groups, selectGroups(state));

const labellerOf = lruMemoize((styles: View['runStyles'], nameOf: (id: string) => string) => {
  const labels = new Map(styles.map(({ run, label }) => [run, label]));
  return (id: string): string => labels.get(id) || nameOf(id);
});

/** Gives the name to show for a run or a group: the user's own if there is one. */
export const selectLabelOf = (state: State): ((id: string) => string) =>
  labellerOf(state.view.runStyles, selectNameOf(state));

export function runsPassing(runs: RunEntry[], filter: string, labelOf: (id: string) => string): RunEntry[] {
  const test = filterTest(filter);
  const namesOf = (run: RunEntry): string[] => [
    run.name,
    ownNameOf(run),
    labelOf(run.id),
    ...(run.stages ?? []).map(({ name }) => name),
  ];
  return filter ? runs.filter((run) => namesOf(run).some(test)) : runs;
}

const listedOf = lruMemoize(runsPassing);

/** The runs that pass "Filter runs", ticked or not. */
export const selectListedRuns = (state: State): RunEntry[] =>
  listedOf(state.catalog.runs, state.view.runFilter, selectLabelOf(state));

const visibleOf = lruMemoize((listed: RunEntry[], { mode, runs }: View['selection']) => {
  const named = new Set(runs);
  return new Set(listed.map(({ id }) => id).filter((id) => named.has(id) === (mode === 'only')));
});

/** The ids of the runs that are drawn, in the catalog's order. */
export const selectVisibleRuns = (state: State): ReadonlySet<string> =>
  visibleOf(selectListedRuns(state), state.view.selection);

const goneOf = lruMemoize((runs: RunEntry[]) => new Set(runs.flatMap(({ id, isGone }) => (isGone ? [id] : []))));

export const selectGoneRuns = ({ catalog }: State): ReadonlySet<string> => goneOf(catalog.runs);

const groupsOf = lruMemoize((runs: RunEntry[], groups: Catalog['groups'], grouping: Grouping) =>
  groupRuns({ runs, groups }, grouping),
);

export const selectGroups = ({ catalog, view }: State): RunGroup[] =>
  groupsOf(catalog.runs, catalog.groups, view.grouping);

export function groupsAmong(groups: RunGroup[], visible: ReadonlySet<string>): RunGroup[] {
  if (!groups.some(({ runs }) => runs.length > 1)) return [{ ...ALL_RUNS, runs: [...visible], areRanks: false }];
  return groups
    .map((group) => ({ ...group, runs: group.runs.filter((run) => visible.has(run)) }))
    .filter(({ runs }) => runs.length > 0);
}

const comparedOf = lruMemoize(groupsAmong);

/** The visible runs in the groups that the rank modes compare. With no groups, all runs are one. */
export const selectComparedGroups = (state: State): RunGroup[] =>
  comparedOf(selectGroups(state), selectVisibleRuns(state));

/** The user's choice, or else a band where there are seeds or too many lines to tell apart. */
export function selectMode(state: State): RankMode {
  if (state.view.settings.mode) return state.view.settings.mode;
  const isGrouped = selectGroups(state).length > 0;
  const isCrowded = isGrouped && selectComparedGroups(state).some(({ runs }) => runs.length > MAX_OVERLAID_RANKS);
  const hasSeeds = selectComparedGroups(state).some(({ isVariant, runs }) => isVariant && runs.length > 1);
  return isCrowded || hasSeeds || selectVisibleRuns(state).size > MAX_OVERLAID_RUNS ? 'band' : 'overlay';
}

const undismissedOf = lruMemoize(
  (findings: RunFinding[] | undefined, silences: RunFinding[], dismissedIds: string[], isExcerpt: boolean) => {
    const dismissed = new Set(dismissedIds);
    return (findings ? [...silences, ...findings] : [])
      .filter((each) => !dismissed.has(findingId(each)) && !(isExcerpt && each.kind === 'missing-rank'))
      .sort((a, b) => b.severity - a.severity);
  },
);

/** Findings and notes, the worst first. */
export const selectUndismissed = ({ findings, silences, view }: State): RunFinding[] =>
  undismissedOf(findings, silences, view.dismissedFindings, view.isExcerpt);

const activeOf = lruMemoize((findings: RunFinding[]) => findings.filter(({ kind }) => !isNote(kind)));

/** Without the notes. */
export const selectActiveFindings = (state: State): RunFinding[] => activeOf(selectUndismissed(state));

const flaggedOf = lruMemoize(
  (findings: RunFinding[]) =>
    new Map(findings.toReversed().flatMap(({ runs, message }) => runs.map((run) => [run, message]))),
);

/** Each blamed run, with the first finding's sentence. */
export const selectFlaggedRuns = (state: State): ReadonlyMap<string, string> => flaggedOf(selectActiveFindings(state));

const drawnOverOf = lruMemoize((spotlight: string[], findings: RunFinding[]) => [
  ...new Set([...spotlight, ...findings.flatMap(({ runs }) => runs).slice(0, MAX_FLAGGED_OVER_BAND)]),
]);

/** The runs that get their own line over a band: the spotlit ones, and the first few that findings name. */
export const selectDrawnOver = (state: State): string[] =>
  drawnOverOf(state.view.spotlight, selectActiveFindings(state));

/** What "Show me" has set for a finding. It lapses as soon as the user changes the tag filter. */
export const evidenceOf = ({ evidence, tagFilter }: View): View['evidence'] =>
  evidence?.tagFilter === tagFilter ? evidence : undefined;

function withEvidence<Own extends PanelSettings>(own: Own, evidence: View['evidence']): Own {
  if (!evidence) return own;
  const kept = Object.entries(own).filter(([name]) => !evidence.suspended.includes(name));
  return { ...(Object.fromEntries(kept) as Own), ...(evidence.mode && { mode: evidence.mode }) };
}

const pageSettingsOf = lruMemoize((own: ChartSettings, mode: RankMode, evidence: View['evidence']): Settings => ({
  ...DEFAULT_SETTINGS,
  ...withEvidence({ ...own, mode }, evidence),
}));

export const selectPageSettings = (state: State): Settings =>
  pageSettingsOf(state.view.settings, selectMode(state), evidenceOf(state.view));

const panelSettingsOf = lruMemoize((panels: View['panels'], evidence: View['evidence']): View['panels'] =>
  evidence ? Object.fromEntries(Object.entries(panels).map(([id, own]) => [id, withEvidence(own, evidence)])) : panels,
);

/** By panel id, the settings that override the page's. */
export const selectPanelSettings = ({ view }: State): View['panels'] => panelSettingsOf(view.panels, evidenceOf(view));

/** A new object for a panel with settings of its own, so compare it shallowly. */
export function selectSettings(state: State, panelId: string): Settings {
  const own = selectPanelSettings(state)[panelId];
  return own ? { ...selectPageSettings(state), ...own } : selectPageSettings(state);
}
