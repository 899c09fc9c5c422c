import type { Value } from '../../../analysis/experiments/run-rows';
import { type State, updateView } from '../../../store/store';
import type { View } from '../../../store/view/view';
import { isNarrowScreen } from '../../hooks/use-size';

/** A narrow screen has little room for the plots, so there they wait to be asked for. */
export const selectHidesPlots = ({ view }: State): boolean => view.runsTab.hidesPlots ?? isNarrowScreen();

export function setRunsTab(change: View['runsTab'], gesture?: string): void {
  updateView(({ runsTab }) => ({ runsTab: { ...runsTab, ...change } }), gesture);
}

interface ByColumn {
  shown: boolean;
  isLog: boolean;
  brushes: [Value, Value];
}

/** Undefined removes the column's entry. */
export function setForColumn<Field extends keyof ByColumn>(
  field: Field,
  id: string,
  value: ByColumn[Field] | undefined,
  gesture?: string,
): void {
  updateView(({ runsTab }) => {
    const entries = Object.entries({ ...runsTab[field], [id]: value }).filter(([, own]) => own !== undefined);
    return { runsTab: { ...runsTab, [field]: entries.length > 0 ? Object.fromEntries(entries) : undefined } };
  }, gesture);
}
