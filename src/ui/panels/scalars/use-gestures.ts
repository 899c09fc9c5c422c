import { type HTMLAttributes, type KeyboardEvent, type PointerEvent, type RefObject, useRef } from 'react';
import { fractionOn, type Range, type Scale, valueOn } from '../../../analysis/series/scale';
import type { Reading } from '../../../protocol/charts';
import { useHover } from '../../../store/hover';
import { useStore } from '../../../store/store';
import { isolateRuns, pinStep, setZoom } from '../../../store/view/view-actions';
import { sidewaysOf, stretchOf, useWheel } from '../../hooks/use-wheel';
import type { Probe, ShownChart } from './use-probe';
import { ownAxisOf } from './x-axis';

// Pointer and keyboard handling for a scalar chart. A "share" is a position along the x axis: 0 at its left end, and 1
// at its right.

/** A shorter drag is a click. */
const MIN_DRAG = 5;
const DOUBLE_CLICK_MS = 260;
const KEY_ZOOM = 2;
const KEY_PAN = 0.25;
const LONG_STRIDE = 10;

interface Press {
  /** The x axis when the press began. */
  scale: Scale;
  /** By pointer id, the share at which it went down, and where it is now. */
  pointers: Map<number, { from: number; to: number }>;
  kind: 'select' | 'pan';
  hasMoved: boolean;
  gesture: string;
}

/**
 * Zooms to the part of `scale` between two shares. Zooming out past all data clears the zoom, so that the chart follows
 * a running job again.
 */
function zoomTo({ link, reply }: ShownChart, scale: Scale, from: number, to: number, gesture?: string): void {
  const range: Range = [valueOn(scale, from), valueOn(scale, to)];
  const isResolvable =
    range[1] - range[0] > 1e-13 * Math.max(...range.map(Math.abs)) && Number.isFinite(range[1] - range[0]);
  const showsAll = range[0] <= reply.xExtent[0] && range[1] >= reply.xExtent[1] && to - from > 1;
  if (isResolvable) setZoom(showsAll ? undefined : { axis: link.axis, range }, link.panelId, gesture);
}

/** The zoom that was last asked for, which the chart on screen may not have caught up with. */
const scaleOf = ({ geometry, link }: ShownChart): Scale => ({
  ...geometry.x.scale,
  range: link.range && !(geometry.x.scale.isLog && link.range[0] <= 0) ? link.range : geometry.x.scale.range,
});

function zoomAround(chart: ShownChart, share: number, factor: number, gesture?: string): void {
  zoomTo(chart, scaleOf(chart), share - share * factor, share + (1 - share) * factor, gesture);
}

function pin(chart: ShownChart, reading: Reading | undefined): void {
  const step = chart.link.axis === 'step' ? reading?.x : reading?.step;
  if (step !== undefined && !ownAxisOf(chart.reply))
    pinStep(step === useStore.getState().view.pinnedStep ? undefined : step);
}

/** Drag to zoom, Shift-drag to pan, Ctrl-wheel or pinch to zoom, double-click to reset; and the same by keyboard. */
export function useGestures(
  plot: RefObject<HTMLElement | null>,
  span: RefObject<HTMLElement | null>,
  chart: ShownChart | undefined,
  probe: Probe,
): HTMLAttributes<HTMLDivElement> {
  const press = useRef<Press>(undefined);
  const click = useRef<ReturnType<typeof setTimeout>>(undefined);

  useWheel(plot, (event) => {
    const element = plot.current;
    if (!element || !chart) return;
    const { left, width } = chart.geometry.plot;
    const isZoom = event.ctrlKey || event.metaKey;
    const sideways = sidewaysOf(event);
    if (!isZoom && !(sideways && chart.link.range)) return;
    event.preventDefault();
    const share = (event.clientX - element.getBoundingClientRect().left - left) / width;
    if (isZoom) zoomAround(chart, share, stretchOf(event), 'wheel');
    else zoomTo(chart, scaleOf(chart), sideways / width, 1 + sideways / width, 'wheel');
  });

  if (!chart) return {};
  const { left, top, width, height } = chart.geometry.plot;
  const placeOf = (event: PointerEvent): { x: number; y: number; share: number } => {
    const box = event.currentTarget.getBoundingClientRect();
    const x = Math.max(left, Math.min(left + width, event.clientX - box.left));
    return { x, y: event.clientY - box.top, share: (x - left) / width };
  };
  const showSpan = (shares?: { from: number; to: number }): void => {
    const { from = 0, to = 0 } = shares ?? {};
    const box = {
      left: `${left + Math.min(from, to) * width}px`,
      width: `${Math.abs(to - from) * width}px`,
      top: `${top}px`,
      height: `${height}px`,
    };
    Object.assign(span.current?.style ?? {}, box, { display: shares ? 'block' : 'none' });
  };
  const endPress = (): void => {
    press.current = undefined;
    showSpan();
  };

  return {
    tabIndex: 0,
    onPointerDown(event) {
      if (event.button > 1) return;
      const { x, y, share } = placeOf(event);
      const pointers = new Map(
        [...(event.isPrimary ? [] : (press.current?.pointers ?? []))].map(([id, { to }]) => [id, { from: to, to }]),
      );
      pointers.set(event.pointerId, { from: share, to: share });
      const pans =
        event.shiftKey || event.button === 1 || (event.pointerType === 'touch' && chart.link.range !== undefined);
      press.current = {
        scale: scaleOf(chart),
        pointers,
        kind: pans ? 'pan' : 'select',
        hasMoved: pointers.size > 1,
        gesture: `drag ${event.timeStamp}`,
      };
      event.currentTarget.setPointerCapture(event.pointerId);
      showSpan();
      probe.point(x, y);
    },
    onPointerMove(event) {
      const { x, y, share } = placeOf(event);
      const own = press.current?.pointers.get(event.pointerId);
      if (!press.current || !own) return probe.point(x, y);
      own.to = share;
      press.current.hasMoved ||= Math.abs(own.to - own.from) * width >= MIN_DRAG;
      const { scale, pointers, kind, hasMoved, gesture } = press.current;
      if (!hasMoved) return;
      probe.clear();
      const [a, b] = pointers.values();
      if (!b && kind === 'select') return showSpan(own);
      // Each finger stays on the x that it first touched.
      const factor = b ? (b.from - a.from) / (b.to - a.to) : 1;
      if (factor > 0) zoomTo(chart, scale, a.from - a.to * factor, a.from + (1 - a.to) * factor, gesture);
    },
    onPointerUp(event) {
      const { scale, pointers, kind, hasMoved } = press.current ?? {};
      const own = pointers?.get(event.pointerId);
      endPress();
      if (!own || !scale) return;
      const isSelection = kind === 'select' && pointers?.size === 1 && Math.abs(own.to - own.from) * width >= MIN_DRAG;
      if (isSelection) zoomTo(chart, scale, Math.min(own.from, own.to), Math.max(own.from, own.to));
      if (hasMoved || event.button !== 0) return;
      const { x, y } = placeOf(event);
      const [clicked, isolates] = [probe.readAt(x, y), event.altKey];
      clearTimeout(click.current);
      click.current = setTimeout(async () => {
        const reading = await clicked;
        if (!isolates) pin(chart, reading);
        else if (reading?.run !== undefined) isolateRuns([reading.run]);
      }, DOUBLE_CLICK_MS);
    },
    onPointerCancel: () => (endPress(), probe.clear()),
    // Lifting a finger also fires this event, but its tooltip should stay.
    onPointerLeave: (event) => event.pointerType !== 'touch' && probe.clear(),
    onBlur: probe.clear,
    onDoubleClick() {
      clearTimeout(click.current);
      setZoom(undefined, chart.link.panelId);
    },
    onKeyDown: (event) => onKey(event, chart, probe),
  };
}

function onKey(event: KeyboardEvent, chart: ShownChart, probe: Probe): void {
  // Many keyboards type a bracket with Option or AltGr, which may report itself as Ctrl and Alt.
  const isTypedBracket = event.altKey && (event.key === '[' || event.key === ']');
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !isTypedBracket)) return;
  const { cursor } = useHover.getState();
  const scale = scaleOf(chart);
  const share = cursor?.axis === chart.link.axis ? Math.max(0, Math.min(1, fractionOn(scale)(cursor.x))) : 0.5;
  const stride = event.shiftKey ? LONG_STRIDE : 1;
  const zoomIn = (): void => zoomAround(chart, share, 1 / KEY_ZOOM);
  const actions: Record<string, (() => void) | undefined> = {
    ArrowLeft: () => probe.stride(-stride),
    ArrowRight: () => probe.stride(stride),
    Enter: () => pin(chart, probe.current()),
    '+': zoomIn,
    '=': zoomIn,
    '-': () => zoomAround(chart, share, KEY_ZOOM),
    '[': () => zoomTo(chart, scale, -KEY_PAN, 1 - KEY_PAN),
    ']': () => zoomTo(chart, scale, KEY_PAN, 1 + KEY_PAN),
    '0': () => setZoom(undefined, chart.link.panelId),
  };
  if (event.key === 'Escape') probe.clear();
  if (actions[event.key]) event.preventDefault();
  actions[event.key]?.();
}
