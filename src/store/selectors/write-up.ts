import type { State } from '../store';
import type { Note } from '../view/view';
import type { Panel } from './panels';
import { runsPassing, selectLabelOf } from './runs';

const MAX_HEADING_LENGTH = 60;

/** The dashboard's cards that show no tag. */
export const isWriteUp = (id: string): boolean => /^(note|table):/.test(id);

export function writeUpPanel(id: string): Panel {
  return {
    id,
    kind: 'scalar',
    title: id.startsWith('note:') ? 'Note' : 'Comparison',
    tags: [],
    series: [],
    problems: [],
  };
}

/** Its first line, without Markdown's marks. */
export function headingOf({ text }: Note): string {
  const line = text
    .trim()
    .split('\n')[0]
    .replace(/^[#>\s-]+|[*`]/g, '');
  return line.length > MAX_HEADING_LENGTH ? `${line.slice(0, MAX_HEADING_LENGTH - 1)}…` : line;
}

export const selectIsReading = ({ view }: State): boolean => view.isReading && view.pins.length > 0;

/** A message's button can still lead to another tab, such as Files. */
export const selectShowsChartsAlone = ({ view }: State): boolean =>
  view.chartsAlone !== undefined && view.tab === 'charts';

/** The runs that the dashboard's tables and charts show, ticked or not. */
export function selectRunsOfWriteUp(state: State): Set<string> {
  const { tables, customCharts } = state.view;
  return new Set([
    ...tables
      .flatMap(({ runFilter }) => runsPassing(state.catalog.runs, runFilter, selectLabelOf(state)))
      .map(({ id }) => id),
    ...customCharts.flatMap(({ runs = [] }) => runs),
  ]);
}
