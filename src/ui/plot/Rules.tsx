import { type ReactElement, useEffect, useRef } from 'react';
import type { XAxis } from '../../protocol/charts';
import { useHover } from '../../store/hover';
import { useStore } from '../../store/store';
import { NoteMarks } from '../write-up/NoteMarks';
import { type Geometry, xPixelOn } from './scene';

function pixelIn(geometry: Geometry, x: number | undefined): number | undefined {
  const [min, max] = geometry.x.scale.range;
  return x !== undefined && x >= min && x <= max ? Math.round(xPixelOn(geometry)(x)) : undefined;
}

/** The cursor that all plots on one axis share, the pinned step and the notes. */
export function Rules({ geometry, axis }: { geometry: Geometry; axis: XAxis }): ReactElement {
  const cursorRule = useRef<HTMLDivElement>(null);
  const pinned = pixelIn(
    geometry,
    useStore(({ view }) => (axis === 'step' ? view.pinnedStep : undefined)),
  );
  useEffect(() => {
    const move = (): void => {
      const { cursor } = useHover.getState();
      const x = pixelIn(geometry, cursor?.axis === axis ? cursor.x : undefined);
      Object.assign(cursorRule.current?.style ?? {}, {
        display: x === undefined ? 'none' : 'block',
        translate: `${x ?? 0}px`,
      });
    };
    move();
    return useHover.subscribe(move);
  }, [geometry, axis]);
  const { top, height } = geometry.plot;
  return (
    <>
      {pinned !== undefined && <div className="plot-rule pinned" style={{ top, height, left: pinned }} />}
      {axis === 'step' && <NoteMarks geometry={geometry} pixelOf={(step) => pixelIn(geometry, step)} />}
      <div ref={cursorRule} className="plot-rule" style={{ top, height }} />
    </>
  );
}
