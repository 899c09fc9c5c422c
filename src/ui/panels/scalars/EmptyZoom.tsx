import type { ReactNode } from 'react';
import type { ChartReply } from '../../../protocol/charts';
import { selectIsLoading, useStore } from '../../../store/store';
import { setZoom } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import type { ChartLink } from './chart-request';
import { formatRange, formatX } from './x-axis';

/** Says so if the zoom contains none of a chart's points, as when the view was made on other logs. */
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
      <Button onClick={() => setZoom(undefined, panelId)}>Clear the zoom</Button>
    </div>
  );
}
