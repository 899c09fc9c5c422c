import { selectIsLoading, type State } from '../store';
import type { View } from '../view/view';

export const selectHasTraces = ({ catalog }: State): boolean => catalog.artifacts.some(({ role }) => role === 'trace');

/** Whether there are traces, and nothing that the Charts tab could show. */
export function selectHasOnlyTraces(state: State): boolean {
  const { tags, artifacts } = state.catalog;
  const areAllTraces = artifacts.length > 0 && artifacts.every(({ role }) => role === 'trace');
  return tags.length === 0 && areAllTraces && !selectIsLoading(state);
}

export function selectTab(state: State): View['tab'] {
  return state.view.tab === 'charts' && selectHasOnlyTraces(state) ? 'profile' : state.view.tab;
}
