import { type ComponentProps, type RefObject, useEffect, useRef } from 'react';
import type { Orbit } from '../../store/view/view';
import { useWheel, zoomOf } from '../hooks/use-wheel';
import { type Lens, panned, type Sphere, turned, zoomed } from './orbit';

export interface Orbiting extends Lens {
  whole: Sphere;
  orbit: Orbit;
  /** Undefined asks for the first view again. */
  onOrbit(orbit: Orbit | undefined): void;
  /** A press that was no drag, in CSS pixels from the picture's top left corner. */
  onPick?(x: number, y: number): void;
}

const KEY_MOVE = 0.1;
const KEY_ZOOM = 1.25;
const CLICK_PIXELS = 4;
const ARROWS: Partial<Record<string, [right: number, up: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** From the picture's centre, to the right and up, in halves of its shorter side. */
function placeOf({ clientX, clientY }: { clientX: number; clientY: number }, picture: Element): [number, number] {
  const { left, top, width, height } = picture.getBoundingClientRect();
  const half = Math.min(width, height) / 2;
  return [(clientX - left - width / 2) / half, (top + height / 2 - clientY) / half];
}

/** A drag turns, and with Shift, another button or two fingers it pans. The wheel and a pinch zoom. Keys do the same. */
export function useOrbiting(picture: RefObject<HTMLElement | null>, props: Orbiting): ComponentProps<'div'> {
  const latest = useRef(props);
  useEffect(() => void (latest.current = props));
  const pointers = useRef(new Map<number, [number, number]>());
  const travelPixels = useRef(0);

  // Several events can come between two renders, and each goes on from the last.
  function change(next: (now: Orbiting) => Orbit): void {
    latest.current = { ...latest.current, orbit: next(latest.current) };
    latest.current.onOrbit(latest.current.orbit);
  }
  const drag = (right: number, up: number, pans: boolean): void =>
    change((now) =>
      pans || now.isFlat ? panned(now.orbit, now, -right, -up) : turned(now.orbit, -2 * right, -2 * up),
    );
  const zoom = (factor: number, at: number[] = []): void =>
    change((now) => zoomed(now.orbit, now, now.whole, factor, ...at));

  useWheel(picture, (event) => {
    const element = picture.current;
    // The page scrolls past a picture until that has been clicked.
    if (!element || !(event.ctrlKey || event.metaKey || document.activeElement === element)) return;
    event.preventDefault();
    zoom(zoomOf(event), placeOf(event, element));
  });

  return {
    onPointerDown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      pointers.current.set(event.pointerId, placeOf(event, event.currentTarget));
      travelPixels.current = 0;
    },
    onPointerMove(event) {
      const from = pointers.current.get(event.pointerId);
      if (!from) return;
      const to = placeOf(event, event.currentTarget);
      const { clientWidth, clientHeight } = event.currentTarget;
      const apart = (a: number[], b: number[]): number => Math.hypot(a[0] - b[0], a[1] - b[1]);
      pointers.current.set(event.pointerId, to);
      travelPixels.current += (apart(from, to) * Math.min(clientWidth, clientHeight)) / 2;
      if (travelPixels.current < CLICK_PIXELS) return;
      const other = [...pointers.current.values()].find((place) => place !== to);
      const share = other ? 0.5 : 1;
      drag(share * (to[0] - from[0]), share * (to[1] - from[1]), !!other || event.shiftKey || event.buttons > 1);
      if (other) zoom(apart(to, other) / apart(from, other) || 1);
    },
    onPointerUp({ pointerId, clientX, clientY, currentTarget }) {
      const { left, top } = currentTarget.getBoundingClientRect();
      if (pointers.current.delete(pointerId) && travelPixels.current < CLICK_PIXELS)
        props.onPick?.(clientX - left, clientY - top);
    },
    onPointerCancel: ({ pointerId }) => void pointers.current.delete(pointerId),
    onContextMenu: (event) => event.preventDefault(),
    onDoubleClick: () => props.onOrbit(undefined),
    onKeyDown(event) {
      const arrow = ARROWS[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (arrow) drag(KEY_MOVE * arrow[0], KEY_MOVE * arrow[1], event.shiftKey);
      else if (['+', '=', '-'].includes(event.key)) zoom(event.key === '-' ? 1 / KEY_ZOOM : KEY_ZOOM);
      else if (event.key === '0') props.onOrbit(undefined);
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
  };
}
