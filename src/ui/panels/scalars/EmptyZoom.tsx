import type { ReactNode } from 'react';
import type { ChartReply } from '../../../protocol/charts';
import { selectIsLoading, useStore } from '../../../store/store';
import { setZoom } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import type { ChartLink } from './chart-request';
import { formatRange, formatX } from './x-axis';

/** Where a zoom, as from a view of other logs, lies beside all of a chart's points: says so, with the way out. */
export function EmptyZoom({ reply, link }: { reply: ChartReply; link: ChartLink }): ReactNode {
  const isLoading = useStore(selectIsLoading);
  const [first, last] = reply.xExtent;
  const { axis, range, panelId } = link;
  if (isLoading || !range || !(first <= last) || (first <= range[1] && last >= range[0])) return null;
  const extent = first < last ? `goes from ${formatRange(axis, [first, last])}` : `has only ${formatX(axis, first)}`;
  return (
    <div className="message empty-zoom small">
      <p>
        No points in the zoom, {formatRange(axis, range)}. This chart {extent}.
      </p>
      <Button onClick={() => setZoom(undefined, panelId)}>Drop the zoom</Button>
    </div>
  );
}
