import { type RefObject, useEffect } from 'react';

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
