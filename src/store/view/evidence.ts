import { LIMITS } from '../../format/limits';
import { escapePattern } from '../../model/pattern';
import type { RunFinding } from '../../protocol/changes';
import { selectMembersOf } from '../selectors/findings';
import { selectListedRuns, selectMode, selectVisibleRuns } from '../selectors/runs';
import { EVIDENCE, selectSections } from '../selectors/sections';
import { type State, updateView, useStore } from '../store';
import type { PanelSettings, View } from './view';

// "Show me" on a finding. The charts that show a finding are its "evidence". Settings that could hide it, such as a
// typed y range, are suspended rather than changed, so that they come back when the user leaves the evidence.

const MAX_EVIDENCE_CHARTS = 6;

/** Narrows the page to a finding's evidence, in one step of history. It changes only what would hide that. */
export function showFinding(finding: RunFinding): void {
  const state = useStore.getState();
  const { view: old } = state;
  const { tags, runs, step, view: where } = finding;
  // The previous finding's runs leave the spotlight. Those that the user put there stay.
  const flagged = new Set([...state.silences, ...(state.findings ?? [])].flatMap((each) => each.runs));
  const kept = old.evidence ? old.spotlight.filter((run) => !flagged.has(run)) : old.spotlight;
  const shown = { ...withRunsOf(finding, state), spotlight: [...new Set([...kept, ...runs])], fullScreen: undefined };
  if (tags.length === 0) return updateView({ ...shown, tab: 'ranks' });

  const charted = tags.slice(0, MAX_EVIDENCE_CHARTS);
  const pattern = `^(${charted.map(escapePattern).join('|')})$`;
  const tagFilter = pattern.length <= LIMITS.patternLength ? pattern : tags[0];
  const [from, to] = old.zoom?.axis === 'step' ? old.zoom.range : [NaN, NaN];
  const ownZoom = step !== null && from < step && step < to ? old.zoom : undefined;
  const zoom = where.steps && where.steps[0] < where.steps[1] ? { axis: 'step' as const, range: where.steps } : ownZoom;
  const view: View = {
    ...old,
    ...shown,
    tab: 'charts',
    kind: old.kind === 'scalar' ? 'scalar' : 'all',
    tagFilter,
    zoom,
    evidence: undefined,
    showsTimeline: where.isInWallTimes || (old.showsTimeline && !old.evidence),
  };
  const holding = new Set([EVIDENCE, ...selectSections({ ...state, view }).map(({ id }) => id)]);
  const openSections = Object.fromEntries(
    Object.entries(old.openSections).filter(([id, isOpen]) => isOpen || !holding.has(id)),
  );
  const mode = where.mode === 'difference' ? where.mode : undefined;
  const evidence = { tagFilter, tags: charted, mode, suspended: settingsToSuspend(finding, { ...state, view }) };
  if (zoom !== old.zoom)
    useStore.setState({ zoomHistory: [...state.zoomHistory, { zoom: old.zoom, panels: old.panels }] });
  updateView({ ...view, openSections, evidence });
}

/** The names of the settings that are in use, and could hide the evidence. */
function settingsToSuspend({ kind, view: where }: RunFinding, state: State): string[] {
  const { settings, panels, zoom } = state.view;
  const inUse: PanelSettings[] = [settings, ...Object.values(panels)];
  // Smoothing flattens a spike. Only the modes with a line per run also draw the unsmoothed values.
  const losesSpikes = [selectMode(state), ...inUse.map(({ mode }) => mode)].some(
    (mode) => mode !== undefined && mode !== 'overlay' && mode !== 'side-by-side',
  );
  const names: (keyof PanelSettings | false)[] = [
    'ignoresOutliers',
    'yMin',
    'yMax',
    'isUnlinked',
    zoom !== undefined && 'x',
    where.mode === 'difference' && 'reference',
    kind === 'spike' && losesSpikes && 'smoothing',
  ];
  return names.filter((name) => name !== false).filter((name) => inUse.some((own) => own[name] !== undefined));
}

/** Makes the finding's runs visible. If no other run of their group is visible to compare with, the whole group is. */
function withRunsOf(finding: RunFinding, state: State): Pick<View, 'runFilter' | 'selection'> {
  const { runs } = finding;
  const { runFilter, selection } = state.view;
  const visible = selectVisibleRuns(state);
  const members = selectMembersOf(state)(finding);
  const hasPeer = members.some((run) => visible.has(run) && !runs.includes(run));
  const needed = (hasPeer ? runs : members).filter((run) => !visible.has(run));
  const listed = new Set(selectListedRuns(state).map(({ id }) => id));
  // The filter has to go, but what it hid stays hidden.
  if (needed.some((run) => !listed.has(run)))
    return { runFilter: '', selection: { mode: 'only', runs: [...visible, ...needed] } };
  const isNeeded = new Set(needed);
  const named = selection.runs.filter((run) => !isNeeded.has(run));
  return { runFilter, selection: { ...selection, runs: selection.mode === 'only' ? [...named, ...needed] : named } };
}
