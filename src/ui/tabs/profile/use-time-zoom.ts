import { type HTMLAttributes, type PointerEvent, type RefObject, useState } from 'react';
import { clamp, type Range } from '../../../analysis/series/scale';
import { useStore } from '../../../store/store';
import { sidewaysOf, stretchOf, useWheel } from '../../hooks/use-wheel';
import { setProfile } from './profile-view';

const LEAST_SPAN_US = 0.05;
const LEAST_DRAG_PX = 5;
/** For each key, the part of the present range to show next, in shares of it. */
const KEYS: Record<string, Range> = {
  ArrowLeft: [-0.2, 0.8],
  ArrowRight: [0.2, 1.2],
  '+': [0.25, 0.75],
  '=': [0.25, 0.75],
  '-': [-0.5, 1.5],
};

interface TimeZoom {
  range: Range;
  /** Shows these shares of what is shown now. */
  zoomTo(shares: Range, gesture?: string): void;
  /** While the user drags. */
  dragged: Range | undefined;
  handlers: HTMLAttributes<HTMLElement>;
}

/** The charts' gestures, on a time axis as wide as `axis`. They are made anywhere in `area`, and stay within `bounds`. */
export function useTimeZoom(
  area: RefObject<HTMLElement | null>,
  axis: RefObject<HTMLElement | null>,
  usual: Range,
  bounds: Range,
): TimeZoom {
  const range = useStore(({ view }) => view.profile.range) ?? usual;
  const [press, setPress] = useState<{ from: number; to: number; pans: boolean }>();
  const shareAt = ({ clientX }: { clientX: number }): number => {
    const { left = 0, width = 1 } = axis.current?.getBoundingClientRect() ?? {};
    return (clientX - left) / width;
  };
  const zoomTo: TimeZoom['zoomTo'] = ([from, to], gesture) => {
    // Wheel events come faster than renders.
    const [start, end] = useStore.getState().view.profile.range ?? usual;
    const span = clamp((to - from) * (end - start), LEAST_SPAN_US, bounds[1] - bounds[0]);
    const first = clamp(start + from * (end - start), bounds[0], bounds[1] - span);
    if (first + span > first) setProfile({ range: [first, first + span] }, gesture);
  };
  useWheel(area, (event) => {
    const sideways = sidewaysOf(event);
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && !sideways) return;
    event.preventDefault();
    const [share, factor] = [shareAt(event), stretchOf(event)];
    const shift = sideways / (axis.current?.clientWidth ?? 1);
    zoomTo(isZoom ? [share * (1 - factor), share + (1 - share) * factor] : [shift, 1 + shift], 'profile wheel');
  });
  const isDrag = ({ from, to }: { from: number; to: number }): boolean =>
    Math.abs(to - from) * (axis.current?.clientWidth ?? 0) >= LEAST_DRAG_PX;
  const dragged: Range | undefined =
    press && !press.pans && press.from !== press.to
      ? [Math.min(press.from, press.to), Math.max(press.from, press.to)]
      : undefined;
  const handlers: TimeZoom['handlers'] = {
    onPointerDown: (event: PointerEvent) => {
      if (event.button !== 0 || !(event.target instanceof HTMLCanvasElement)) return;
      event.target.setPointerCapture(event.pointerId);
      setPress({ from: shareAt(event), to: shareAt(event), pans: event.shiftKey || event.pointerType === 'touch' });
    },
    onPointerMove: (event) => {
      if (!press) return;
      const to = shareAt(event);
      if (press.pans) zoomTo([press.to - to, 1 + press.to - to], 'profile pan');
      setPress({ ...press, to: press.pans ? to : clamp(to, 0, 1) });
    },
    onPointerUp: () => {
      if (press && dragged && isDrag(press)) zoomTo(dragged);
      setPress(undefined);
    },
    onPointerCancel: () => setPress(undefined),
    onDoubleClick: ({ target }) => target instanceof HTMLCanvasElement && setProfile({ range: undefined }),
    onKeyDown: (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || (event.key !== '0' && !KEYS[event.key])) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === '0') setProfile({ range: undefined });
      else zoomTo(KEYS[event.key], 'profile keys');
    },
  };
  return { range, zoomTo, dragged, handlers };
}
