import { notify, selectPlacedLogdirs, updateView, useStore } from '../store';
import { withIdsForNames, withOwnPlaces } from './run-references';
import { type ChartSettings, type CustomChart, DEFAULT_VIEW, type PanelSettings, type View, type Zoom } from './view';

const MAX_UNDO = 50;

/** An undefined value removes a setting, so that it is inherited again. */
function merged<T extends object>(old: T | undefined, change: T): T {
  return Object.fromEntries(Object.entries({ ...old, ...change }).filter(([, value]) => value !== undefined)) as T;
}

function withPanel(panels: View['panels'], id: string, change: PanelSettings): View['panels'] {
  const settings = merged(panels[id], change);
  return merged(panels, { [id]: Object.keys(settings).length > 0 ? settings : undefined } as View['panels']);
}

function withEveryPanel(panels: View['panels'], change: PanelSettings): View['panels'] {
  return Object.keys(panels).reduce((all, id) => withPanel(all, id, change), panels);
}

/** A setting that the user changes takes effect, whatever "Show me" made of it. */
function evidenceAfter(evidence: View['evidence'], change: PanelSettings): View['evidence'] {
  if (!evidence) return undefined;
  const suspended = evidence.suspended.filter((name) => !(name in change));
  return { ...evidence, mode: 'mode' in change ? undefined : evidence.mode, suspended };
}

export function toggled(list: readonly string[], name: string): string[] {
  return list.includes(name) ? list.filter((each) => each !== name) : [...list, name];
}

export function setPageSettings(change: ChartSettings, gesture?: string): void {
  updateView(
    ({ settings, evidence }) => ({ settings: merged(settings, change), evidence: evidenceAfter(evidence, change) }),
    gesture,
  );
}

export function setPanelSettings(id: string, change: PanelSettings, gesture?: string): void {
  updateView(
    ({ panels, evidence }) => ({ panels: withPanel(panels, id, change), evidence: evidenceAfter(evidence, change) }),
    gesture,
  );
}

/** Typing a filter opens the sections that match, whatever the user closed before. */
export function setTagFilter(tagFilter: string): void {
  updateView({ tagFilter, openSections: {}, evidence: undefined }, 'tag filter');
}

/** Sets the shared zoom, or that of the one panel given. */
export function setZoom(zoom: Zoom | undefined, panelId?: string, gesture?: string): void {
  const { view, zoomHistory, gesture: lastGesture } = useStore.getState();
  if (!zoom && !(panelId === undefined ? view.zoom : view.panels[panelId]?.zoom)) return;
  if (gesture === undefined || gesture !== lastGesture) {
    useStore.setState({ zoomHistory: [...zoomHistory.slice(-MAX_UNDO), { zoom: view.zoom, panels: view.panels }] });
  }
  if (panelId === undefined) updateView({ zoom }, gesture);
  else setPanelSettings(panelId, { zoom }, gesture);
}

export function undoZoom(): void {
  const { zoomHistory } = useStore.getState();
  const before = zoomHistory.at(-1);
  if (!before) return;
  useStore.setState({ zoomHistory: zoomHistory.slice(0, -1) });
  updateView(({ panels }) => ({
    zoom: before.zoom,
    panels: Object.keys({ ...before.panels, ...panels }).reduce(
      (all, id) => withPanel(all, id, { zoom: before.panels[id]?.zoom }),
      panels,
    ),
  }));
}

/** Every slider goes to the pinned step. */
export function pinStep(pinnedStep: number | undefined, gesture?: string): void {
  updateView(({ panels }) => ({ pinnedStep, panels: withEveryPanel(panels, { frame: undefined }) }), gesture);
}

export function setRunsShown(runs: readonly string[], isShown: boolean): void {
  updateView(({ selection }) => {
    const named = new Set(selection.runs);
    for (const run of runs) {
      if (isShown === (selection.mode === 'only')) named.add(run);
      else named.delete(run);
    }
    return { selection: { mode: selection.mode, runs: [...named] } };
  });
}

export function showAllRuns(): void {
  updateView({ selection: { mode: 'except', runs: [] } });
}

export function showOnlyRuns(runs: string[]): void {
  updateView({ selection: { mode: 'only', runs } });
}

/** Shows only these runs; or all again, if only these are shown already. */
export function isolateRuns(runs: string[]): void {
  const { selection } = useStore.getState().view;
  if (selection.mode === 'only' && selection.runs.join('\n') === runs.join('\n')) showAllRuns();
  else showOnlyRuns(runs);
}

/** A joined run's tick is passed on to each of its folders, so that it still holds when they are separate runs. */
export function setJoinsResumed(joinsResumed: boolean): void {
  const { runs } = useStore.getState().catalog;
  const stages = new Map(runs.map(({ id, stages }) => [id, stages?.map((stage) => stage.id)]));
  const spread = (ids: string[]): string[] => [...new Set(ids.flatMap((id) => stages.get(id) ?? id))];
  updateView(({ selection, customCharts }) => ({
    joinsResumed,
    selection: { ...selection, runs: spread(selection.runs) },
    customCharts: customCharts.map((chart) => (chart.runs ? { ...chart, runs: spread(chart.runs) } : chart)),
  }));
}

export function setRunStyle(run: string, change: { label?: string; color?: string }): void {
  updateView(({ runStyles }) => {
    const style = merged(
      runStyles.find((each) => each.run === run),
      { run, ...change },
    );
    return {
      runStyles: [...runStyles.filter((each) => each.run !== run), ...(style.label || style.color ? [style] : [])],
    };
  }, `style ${run}`);
}

/** Unpinning one of the user's own charts deletes it, since it has no other place. */
export function togglePin(id: string): void {
  updateView(({ pins, customCharts, panels, fullScreen }) => {
    const isCustom = customCharts.some((chart) => chart.id === id);
    return {
      pins: toggled(pins, id),
      customCharts: customCharts.filter((chart) => chart.id !== id),
      panels: isCustom ? merged(panels, { [id]: undefined } as unknown as View['panels']) : panels,
      // The next new chart takes over the id.
      fullScreen: isCustom && fullScreen === id ? undefined : fullScreen,
    };
  });
}

export function movePin(id: string, toIndex: number): void {
  updateView(({ pins }) => ({ pins: pins.filter((each) => each !== id).toSpliced(Math.max(0, toIndex), 0, id) }));
}

/** An id that no card on the dashboard has. */
export function freePinId(prefix: 'custom' | 'note' | 'table'): string {
  const { pins } = useStore.getState().view;
  let number = 1;
  while (pins.includes(`${prefix}:${number}`)) number++;
  return `${prefix}:${number}`;
}

/** Returns the new chart's id. It goes first on the dashboard, where the user can see it. */
export function addCustomChart(chart: Omit<CustomChart, 'id'>, title?: string): string {
  const { customCharts, pins, panels } = useStore.getState().view;
  const id = freePinId('custom');
  updateView({
    customCharts: [...customCharts, { id, ...chart }],
    pins: [id, ...pins],
    panels: withPanel(panels, id, { title }),
  });
  return id;
}

/** `settings` is for those that refer to the chart's series by name, which must change in the same step. */
export function editCustomChart(id: string, change: Partial<CustomChart>, settings: PanelSettings = {}): void {
  updateView(
    ({ customCharts, panels }) => ({
      panels: withPanel(panels, id, settings),
      customCharts: customCharts.map((chart) => (chart.id === id ? { ...chart, ...change } : chart)),
    }),
    `edit ${id}`,
  );
}

/** The new formula takes the old one's axis. */
export function replaceFormula(id: string, from: string, to: string): void {
  const { customCharts, panels } = useStore.getState().view;
  const replaced = (names?: string[]): string[] | undefined => names?.map((name) => (name === from ? to : name));
  const formulas = replaced(customCharts.find((chart) => chart.id === id)?.formulas);
  if (formulas) editCustomChart(id, { formulas }, { rightSeries: replaced(panels[id]?.rightSeries) });
}

/**
 * Applies a saved or remembered view. Fields that describe the open logs keep their values. If the view ticks only runs
 * that these logs lack, all runs are ticked.
 */
export function applySharedView(shared: View): void {
  const state = useStore.getState();
  const { catalog, view: old } = state;
  const view = withIdsForNames(withOwnPlaces(shared, [], selectPlacedLogdirs(state)), catalog);
  const chosen = new Set(view.selection.runs);
  const hidesAll = view.selection.mode === 'only' && !catalog.runs.some(({ id }) => chosen.has(id));
  if (hidesAll && chosen.size > 0) notify('info', 'These logs have none of the view’s chosen runs, so all are ticked.');
  updateView({
    zoom: undefined,
    pinnedStep: undefined,
    fullScreen: undefined,
    evidence: undefined,
    isLive: old.isLive,
    ...view,
    chosenDirs: old.chosenDirs,
    isExcerpt: old.isExcerpt,
    selection: hidesAll ? DEFAULT_VIEW.selection : view.selection,
  });
}
