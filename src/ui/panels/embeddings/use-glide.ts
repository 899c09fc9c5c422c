import { useEffect, useState } from 'react';
import { useUnfinished } from '../../hooks/turns';

const GLIDE_MS = 300;

interface Glide {
  from: Float32Array;
  to: Float32Array;
  now: Float32Array;
}

/** Moves the points to their new places in a moment, so that the eye can follow one. */
export function useGlide(positions: Float32Array): Float32Array {
  const [glide, setGlide] = useState<Glide>({ from: positions, to: positions, now: positions });
  if (glide.to !== positions) {
    const glides = glide.now.length === positions.length && !matchMedia('(prefers-reduced-motion: reduce)').matches;
    const from = glides ? glide.now : positions;
    setGlide({ from, to: positions, now: from });
  }
  const { from, to, now } = glide;
  useEffect(() => {
    if (from === to) return;
    const startMs = performance.now();
    const move = (): void => {
      const left = Math.max(0, 1 - (performance.now() - startMs) / GLIDE_MS) ** 3;
      const between = left > 0 ? to.map((end, at) => end + (left * (from[at] - end) || 0)) : to;
      setGlide((latest) => (latest.to === to ? { from, to, now: between } : latest));
      if (left > 0) frame = requestAnimationFrame(move);
    };
    let frame = requestAnimationFrame(move);
    return () => cancelAnimationFrame(frame);
  }, [from, to]);
  useUnfinished(now !== to && !document.hidden);
  return to === positions ? now : positions;
}
