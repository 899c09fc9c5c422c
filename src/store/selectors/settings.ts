import type { State } from '../store';
import { type ChartSettings, DEFAULT_SETTINGS, type RankMode, type Settings } from '../view/view';
import { memoLast } from './memo';
import { selectMode } from './runs';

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
