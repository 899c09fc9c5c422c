import { create } from 'zustand';
import { twinsKeyOf } from '../../store/selectors/panels';
import { foldedUnder, selectPanel, selectRunsOf, selectSections } from '../../store/selectors/sections';
import { notify, updateView, useStore } from '../../store/store';

/** Requests to the grid: scroll to `panelId`, and focus the card `focusId`. Each is cleared once it has been done. */
export const useReveal = create<{ panelId?: string; focusId?: string }>(() => ({}));

/** Brings a panel on screen, undoing whatever filter or closed section hides it. */
export function revealPanel(panelId: string, { takesFocus = false } = {}): void {
  const sectionOf = (): { id: string; isOpen: boolean } | undefined =>
    selectSections(useStore.getState()).find(({ panels }) => panels.some(({ id }) => id === panelId));
  const { tab } = useStore.getState().view;
  if (tab !== 'charts' && tab !== 'ranks') updateView({ tab: 'charts' }, 'reveal');
  const state = useStore.getState();
  const panel = selectPanel(state, panelId);
  if (panel?.tags.length && selectRunsOf(state)(panel).length === 0)
    return notify('info', `None of the ticked runs has “${panel.title}”.`);
  const twin = panel && foldedUnder(panel);
  if (twin && !sectionOf())
    updateView(({ openSections }) => ({ openSections: { ...openSections, [twinsKeyOf(twin)]: true } }), 'reveal');
  if (!sectionOf()) updateView({ tagFilter: '', kind: 'all' }, 'reveal');
  const section = sectionOf();
  if (section && !section.isOpen)
    updateView(({ openSections }) => ({ openSections: { ...openSections, [section.id]: true } }), 'reveal');
  useReveal.setState({ panelId, focusId: takesFocus ? panelId : undefined });
}
