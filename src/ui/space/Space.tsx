import type { Camera, Renderer, Transform } from 'ogl';
import { type ReactElement, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { useUnfinished } from '../hooks/turns';
import { type Size, useSize } from '../hooks/use-size';
import { cameraOf } from './orbit';
import './space.css';
import { type BuildScene, dispose, paint, sharedRenderer, useLosses } from './stage';
import { type Orbiting, useOrbiting } from './use-orbiting';

interface SpaceProps extends Orbiting {
  /** Says what the picture shows. */
  label: string;
  /** Called again only when it is another function, so keep it with `useCallback`. */
  build: BuildScene;
  /** Called before each drawing, to set uniforms and attributes. Another function draws again without building. */
  update?(scene: Transform, camera: Camera, size: Size): void;
  /** Laid over the picture. The camera's `project` finds a point's place in it. */
  children?(camera: Camera, size: Size): ReactNode;
}

/** A picture in 3D, or a flat one, that the user can turn, pan and zoom. Pictures with the same orbit move together. */
export function Space(props: SpaceProps): ReactElement {
  const losses = useLosses();
  const renderer = sharedRenderer();
  if (renderer) return <Picture key={losses} {...props} renderer={renderer} />;
  return (
    <p className="message small">
      {props.label.replace(/\.$/, '')}. Drawing it takes WebGL 2, which this browser lacks or has turned off. Turn on
      graphics acceleration in its settings, or use another browser.
    </p>
  );
}

function Picture({
  renderer,
  label,
  build,
  update,
  children,
  ...orbiting
}: SpaceProps & { renderer: Renderer }): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(box);
  const gestures = useOrbiting(box, orbiting);
  const { orbit, whole, fieldOfView, isFlat } = orbiting;
  const camera = useMemo(
    () => size && cameraOf(orbit, { fieldOfView, isFlat }, whole, size),
    [orbit, whole, fieldOfView, isFlat, size],
  );

  const scene = useRef<Transform>(undefined);
  useEffect(() => {
    const built = (scene.current = build(renderer.gl));
    return () => dispose(built);
  }, [build, renderer]);

  const [isDrawn, setIsDrawn] = useState(false);
  useUnfinished(size !== undefined && !isDrawn && !document.hidden);
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (!scene.current || !canvas.current || !camera || !size) return;
      const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * devicePixelRatio));
      if (canvas.current.width !== width || canvas.current.height !== height)
        Object.assign(canvas.current, { width, height });
      update?.(scene.current, camera, size);
      paint(renderer, scene.current, camera, canvas.current);
      setIsDrawn(true);
    });
    return () => cancelAnimationFrame(frame);
  }, [renderer, build, update, camera, size]);

  const hint = isFlat ? 'Drag or use the arrow keys to pan.' : 'Drag or use the arrow keys to turn, with Shift to pan.';
  return (
    <div
      ref={box}
      className="space"
      role="img"
      aria-label={label}
      aria-description={`${hint} Plus and minus zoom, and 0 resets.`}
      tabIndex={0}
      {...gestures}
    >
      <canvas ref={canvas} />
      {camera && size && children?.(camera, size)}
    </div>
  );
}
