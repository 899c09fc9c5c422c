import { type RefObject, useEffect } from 'react';
import { clamp } from '../../analysis/series/scale';

/** React's own wheel listener is passive, so it could not keep the page from scrolling or zooming. */
export function useWheel(ref: RefObject<HTMLElement | null>, onWheel: (event: WheelEvent) => void): void {
  useEffect(() => {
    const element = ref.current;
    element?.addEventListener('wheel', onWheel, { passive: false });
    return () => element?.removeEventListener('wheel', onWheel);
  });
}

const PIXELS_PER_DOUBLING = 400;

/** The factor to zoom by. `deltaY` is in pixels, since Firefox gives lines only to those who read `deltaMode` first. */
export const zoomOf = ({ deltaY }: WheelEvent): number => 2 ** (-deltaY / PIXELS_PER_DOUBLING);

/** The factor by which the range of an axis grows. One turn changes it by a half at most. */
export const stretchOf = ({ deltaY }: WheelEvent): number => Math.exp(clamp(deltaY / 120, -0.4, 0.4));

/** The pixels to pan an axis by: with Shift, or where the wheel moves mostly sideways. Otherwise 0. */
export function sidewaysOf({ deltaX, deltaY, shiftKey }: WheelEvent): number {
  return shiftKey ? deltaX || deltaY : Math.abs(deltaX) > Math.abs(deltaY) ? deltaX : 0;
}
