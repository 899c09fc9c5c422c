import type { Panel } from '../selectors/panels';
import { updateView, useStore } from '../store';
import type { Note, PinnedTable, Settings } from './view';
import { addCustomChart, freePinId, setPanelSettings } from './view-actions';

/** Returns its id. A new one goes first, as a new chart does. */
export function saveNote({ id = freePinId('note'), ...note }: Omit<Note, 'id'> & { id?: string }): string {
  updateView(({ notes, pins }) => ({
    notes: [...notes.filter((each) => each.id !== id), { id, ...note }],
    pins: pins.includes(id) ? pins : [id, ...pins],
  }));
  return id;
}

/** Returns its id. A new one goes first. */
export function saveTable({ id = freePinId('table'), ...table }: Omit<PinnedTable, 'id'> & { id?: string }): string {
  updateView(({ tables, pins }) => ({
    tables: [...tables.filter((each) => each.id !== id), { id, ...table }],
    pins: pins.includes(id) ? pins : [id, ...pins],
  }));
  return id;
}

export function removeWriteUp(id: string): void {
  updateView(({ notes, tables, pins }) => ({
    notes: notes.filter((each) => each.id !== id),
    tables: tables.filter((each) => each.id !== id),
    pins: pins.filter((each) => each !== id),
  }));
}

/** A copy for the dashboard, which keeps these runs and this way to compare them. Returns its id. */
export function copyWithRuns({ id, title, series }: Panel, runs: string[], { mode }: Settings): string {
  const tags = series.flatMap((spec) => ('tag' in spec ? spec.tag : []));
  const formulas = series.flatMap((spec) => ('formula' in spec ? spec.formula : []));
  const copy = addCustomChart({ tags, formulas, pattern: '', runs }, title);
  setPanelSettings(copy, { ...useStore.getState().view.panels[id], mode });
  return copy;
}
