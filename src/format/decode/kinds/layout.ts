import { textOf } from '../../bytes';
import { Layout, type LayoutChart as ChartMessage } from '../proto';
import { readerOf } from '../protobuf-runtime';
import type { LayoutChart, SummaryData } from '../summary';
import { stringsOf, type TensorMessage } from '../tensor';

export function decodeLayoutTensor(tensor: TensorMessage): SummaryData | undefined {
  const encoded = stringsOf(tensor)?.[0];
  if (!encoded) return undefined;
  const categories = Layout.decode(readerOf(encoded)).category.map((category) => ({
    title: textOf(category.title),
    closed: category.closed ?? false,
    charts: (category.chart ?? []).map(chartOf),
  }));
  return { kind: 'layout', categories };
}

function chartOf(chart: ChartMessage.$Properties): LayoutChart {
  const title = textOf(chart.title);
  if (!chart.margin) return { title, kind: 'multiline', patterns: (chart.multiline?.tag ?? []).map(textOf) };
  const series = (chart.margin.series ?? []).map(({ value, lower, upper }) => ({
    value: textOf(value),
    lower: textOf(lower),
    upper: textOf(upper),
  }));
  return { title, kind: 'margin', series };
}
