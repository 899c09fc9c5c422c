import { type RefObject, useEffect, useRef, useState } from 'react';
import type { Range } from '../../../analysis/series/scale';
import type { ChartData, ChartReply, ChartWindow, ProbeQuery, ProbeReply, Reading } from '../../../protocol/charts';
import { askOfChart } from '../../../store/connection';
import { setHighlight, useHover } from '../../../store/hover';
import { NewestRequest } from '../../../store/newest-request';
import { type Geometry, xPixelOn, xValueAt, yPixelOn } from '../../plot/scene';
import { showTooltip } from '../../plot/Tooltip';
import type { ChartLook } from './chart-look';
import type { ChartLink } from './chart-request';
import { cellAt, describeCell } from './heatmap-scene';
import { Readings } from './Readings';

// The chart's cursor. A chart holds only the points that it draws, so exact values are "probed": asked from the engine
// for each position of the pointer or the keyboard.

/** A chart as it is on screen. */
export interface ShownChart {
  data: ChartData;
  window: ChartWindow;
  reply: ChartReply;
  geometry: Geometry;
  look: ChartLook;
  link: ChartLink;
}

export interface Probe {
  /** At a pixel of the picture. */
  point(x: number, y: number): void;
  /** Moves the cursor by so many points. */
  stride(points: number): void;
  clear(): void;
  /** What is nearest to a pixel, without showing it. */
  readAt(x: number, y: number): Promise<Reading | undefined>;
  /** The reading that is shown. */
  current(): Reading | undefined;
}

/** How far from a line the pointer still means that line, in pixels. */
const LINE_REACH = 12;
const X_REACH = 3;
const POINTER_HINT = 'Click: pin step · Alt-click: only this run';
const KEYBOARD_HINT = 'Enter pins the step · + and − zoom';

interface Probed {
  probed?: ProbeReply;
  hint?: string;
}

const nearestOf = (probed: ProbeReply | undefined): Reading | undefined =>
  probed?.readings.find(({ isNearest }) => isNearest) ?? probed?.readings[0];

/** Reads exact values at the pointer, and shows them without rendering the chart again. */
export function useProbe(
  plot: RefObject<HTMLElement | null>,
  dot: RefObject<HTMLElement | null>,
  shown: ShownChart | undefined,
): Probe {
  const latest = useRef(shown);
  useEffect(() => {
    latest.current = shown;
  });
  const [probe] = useState(() => createProbe(plot, dot, latest));
  useEffect(() => probe.clear, [probe]);
  return probe;
}

function createProbe(
  plot: RefObject<HTMLElement | null>,
  dot: RefObject<HTMLElement | null>,
  shown: RefObject<ShownChart | undefined>,
): Probe {
  const requests = new NewestRequest();
  let isActive = false;
  let current: Reading | undefined;
  let owedStride = 0;

  function show(
    chart: ShownChart,
    probed: ProbeReply | undefined,
    pointer?: { x: number; y: number },
    hint?: string,
  ): void {
    const box = plot.current?.getBoundingClientRect();
    if (!isActive || !box) return;
    if (!probed) return hide();
    const { geometry, look, link, window, data } = chart;
    current = nearestOf(probed);
    const axis = (current && window.rightSeries.includes(current.series) && geometry.right) || geometry.y;
    const [x, y] = [
      xPixelOn(geometry)(probed.x),
      window.heatmap ? (pointer?.y ?? NaN) : yPixelOn(geometry, axis)(current?.value ?? NaN),
    ];
    Object.assign(dot.current?.style ?? {}, {
      display: Number.isNaN(y) ? 'none' : 'block',
      translate: `${x}px ${y}px`,
    });
    useHover.setState({ cursor: { axis: link.axis, x: probed.x } });
    const isOnLine = pointer && (Math.abs(pointer.y - y) <= LINE_REACH || data.runs.length === 1);
    setHighlight(isOnLine && current?.run !== undefined ? { run: current.run } : undefined);
    const content = (
      <Readings probed={probed} axis={link.axis} look={look} hint={hint ?? (pointer ? POINTER_HINT : KEYBOARD_HINT)} />
    );
    showTooltip({
      x: box.left + (pointer?.x ?? x),
      y: box.top + (pointer?.y ?? geometry.plot.top),
      content,
      isSpoken: !pointer,
    });
  }

  function hide(): void {
    current = undefined;
    if (dot.current) dot.current.style.display = 'none';
    useHover.setState({ cursor: undefined, highlight: undefined });
    showTooltip(undefined);
  }

  const reachAt = (geometry: Geometry, x: number): Range => [
    xValueAt(geometry, x - X_REACH),
    xValueAt(geometry, x + X_REACH),
  ];
  // A failed reading is no reason to disturb the user: the chart itself reports what is wrong.
  const read = async (data: ChartData, at: ProbeQuery, signal?: AbortSignal): Promise<ProbeReply | undefined> =>
    (await askOfChart('probe', { data, at }, signal).catch(() => undefined)) ?? undefined;

  async function probeCell(chart: ShownChart, x: number, y: number, signal?: AbortSignal): Promise<Probed> {
    const { map, cell } = cellAt(chart.reply.heatmaps, chart.geometry, x, y) ?? {};
    if (!map || cell === undefined) return {};
    const at = map.xOfCell[cell];
    const lines = { run: map.runs[map.runOfCell[cell]], series: map.series };
    const probed = await read(chart.data, { x: at, reach: [at, at], lines }, signal);
    const isDeviation = !chart.window.heatmap?.showsValues && Number.isFinite(map.values[cell]);
    const hint = isDeviation ? `${describeCell(map, map.values[cell], false)} against the median` : undefined;
    return { probed, hint };
  }

  async function probePixel(chart: ShownChart, x: number, y: number, signal?: AbortSignal): Promise<Probed> {
    if (chart.window.heatmap) return probeCell(chart, x, y, signal);
    const { geometry, data, window } = chart;
    const scales = data.series.map(
      (_, series) => ((window.rightSeries.includes(series) && geometry.right) || geometry.y).scale,
    );
    const pointer = { fraction: 1 - (y - geometry.plot.top) / geometry.plot.height, scales };
    return { probed: await read(data, { x: xValueAt(geometry, x), reach: reachAt(geometry, x), pointer }, signal) };
  }

  return {
    point(x, y) {
      isActive = true;
      requests.run(async (signal) => {
        const chart = shown.current;
        if (!chart) return;
        const { probed, hint } = await probePixel(chart, x, y, signal);
        if (!signal.aborted) show(chart, probed, { x, y }, hint);
      });
    },
    readAt: async (x, y) => shown.current && nearestOf((await probePixel(shown.current, x, y)).probed),
    stride(points) {
      isActive = true;
      owedStride += points;
      requests.run(async (signal) => {
        const chart = shown.current;
        const stride = owedStride;
        owedStride = 0;
        if (!chart) return;
        const { cursor } = useHover.getState();
        const isOnAxis = cursor?.axis === chart.link.axis;
        const x = isOnAxis ? cursor.x : chart.reply.xRange[stride < 0 ? 1 : 0];
        const reach = reachAt(chart.geometry, xPixelOn(chart.geometry)(x));
        const lines = chart.window.heatmap && 'all';
        // This request never aborts the one before it, whose key presses would then be lost.
        show(chart, await read(chart.data, { x, reach, lines, stride: isOnAxis ? stride : 0 }, signal));
      }, false);
    },
    clear() {
      if (isActive) hide();
      isActive = false;
    },
    current: () => current,
  };
}
