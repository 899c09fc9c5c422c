import { type ReactElement, useEffect, useMemo, useState } from 'react';
import type { Reading } from '../../../protocol/charts';
import { askOfChart } from '../../../store/connection';
import { useHover } from '../../../store/hover';
import { Legend, type LegendItem } from '../../plot/Legend';
import { withValues } from './legend-values';
import type { ShownChart } from './use-probe';

/** Legends wait until the cursor rests this long, so that a moving pointer queries only the chart under it. */
const REST_MS = 250;

/** The chart's values at the shared cursor, once that has come to rest. */
function useReadings(chart: ShownChart | undefined): Reading[] | undefined {
  const [readings, setReadings] = useState<Reading[]>();
  useEffect(() => {
    if (!chart || chart.window.heatmap) return;
    let stop: (() => void) | undefined;
    const follow = ({ cursor }: ReturnType<typeof useHover.getState>): void => {
      stop?.();
      setReadings(undefined);
      if (cursor?.axis !== chart.link.axis) return;
      const request = new AbortController();
      const at = { x: cursor.x, reach: [cursor.x, cursor.x] as const, skipsTimes: true };
      const timer = setTimeout(async () => {
        // The chart itself reports what is wrong.
        const probed = await askOfChart('probe', { data: chart.data, at }, request.signal).catch(() => undefined);
        if (!request.signal.aborted) setReadings(probed?.readings);
      }, REST_MS);
      stop = () => (clearTimeout(timer), request.abort());
    };
    follow(useHover.getState());
    const unsubscribe = useHover.subscribe((now, before) => now.cursor !== before.cursor && follow(now));
    return () => (unsubscribe(), stop?.());
  }, [chart]);
  return readings;
}

/** A chart's legend, with a number beside each line. */
export function ValueLegend({
  chart,
  lead,
  width,
}: {
  chart: (ShownChart & { legend: LegendItem[] }) | undefined;
  lead: LegendItem[];
  width: number;
}): ReactElement {
  const readings = useReadings(chart);
  const items = useMemo(
    () => (chart ? withValues(chart.legend, chart.reply, chart.look, readings) : []),
    [chart, readings],
  );
  return <Legend items={[...lead, ...items]} width={width} />;
}
