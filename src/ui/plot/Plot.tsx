import { type ComponentProps, type ReactElement, type RefObject, useEffect, useLayoutEffect, useRef } from 'react';
import { beginWork, markFirstChart } from '../../store/activity';
import { type Highlight, useHover } from '../../store/hover';
import { type FigureSource, figureSources } from './figure-source';
import { paint } from './paint';
import { PlotAxes } from './PlotAxes';
import type { Scene, Shape } from './scene';
import './plot.css';

interface PlotProps extends ComponentProps<'div'> {
  ref: RefObject<HTMLDivElement | null>;
  scene: Scene | undefined;
  /** Says in words what is drawn. */
  description: string;
  error?: string;
  figure?: FigureSource;
}

/** Axes from Recharts, with the data on a canvas over it and whatever is highlighted on another. */
export function Plot({ ref, scene, description, error, figure, children, ...rest }: PlotProps): ReactElement {
  const base = useRef<HTMLCanvasElement>(null);
  const lifted = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    if (!scene || !base.current) return;
    let endWork: (() => void) | undefined = beginWork();
    const finish = (): void => void (endWork = void endWork?.());
    const stop = paint(base.current, scene.geometry, scene.shapes, finish);
    if (scene.shapes.length > 0) markFirstChart();
    return () => {
      stop();
      finish();
    };
  }, [scene]);

  useEffect(() => {
    const [under, over] = [base.current, lifted.current];
    if (!scene || !under || !over) return;
    let stop: (() => void) | undefined;
    const show = (highlight: Highlight | undefined): void => {
      const shapes = highlight ? liftedShapes(scene.shapes, highlight) : [];
      stop?.();
      if (shapes.length > 0 || over.width > 0) stop = paint(over, scene.geometry, shapes);
      under.classList.toggle('dimmed', shapes.length > 0);
    };
    show(useHover.getState().highlight);
    const unsubscribe = useHover.subscribe(
      ({ highlight }, before) => highlight !== before.highlight && show(highlight),
    );
    return () => {
      stop?.();
      unsubscribe();
    };
  }, [scene]);

  useEffect(() => {
    if (ref.current && figure) figureSources.set(ref.current, figure);
  });

  const size = { width: scene?.geometry.width ?? 0, height: scene?.geometry.height ?? 0 };
  return (
    <div ref={ref} className="plot" role={error ? 'alert' : 'img'} aria-label={description} {...rest}>
      <div className="plot-layer" aria-hidden>
        {scene && <PlotAxes geometry={scene.geometry} />}
      </div>
      <canvas ref={base} className="plot-layer" style={size} />
      <canvas ref={lifted} className="plot-layer" style={size} width={0} height={0} />
      {error && <p className="plot-layer message">This chart could not be drawn: {error}</p>}
      {children}
    </div>
  );
}

/**
 * The highlighted shapes, to draw on the upper canvas. None if all shapes are highlighted, since none would stand out.
 */
function liftedShapes(shapes: readonly Shape[], highlight: Highlight): Shape[] {
  const fields = (['run', 'group', 'series'] as const).filter((field) => highlight[field] !== undefined);
  const owned = shapes.filter(({ owner }) => owner);
  const own = owned.filter(({ owner }) => fields.every((field) => owner?.[field] === highlight[field]));
  if (own.length === owned.length) return [];
  return own.map((shape) =>
    shape.kind === 'line' && !shape.isFaint
      ? { ...shape, alpha: 1, color: shape.liftedColor ?? shape.color, width: Math.max(shape.width, 1.5) }
      : shape,
  );
}
