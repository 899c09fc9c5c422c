import type { Camera, Transform } from 'ogl';
import { type PointerEvent, type ReactElement, type ReactNode, useCallback, useEffect, useRef } from 'react';
import type { PointLabels } from '../../../protocol/embeddings';
import { useTheme } from '../../../store/theme';
import type { Orbit } from '../../../store/view/view';
import type { Size } from '../../hooks/use-size';
import { INKS } from '../../plot/colors';
import { showTooltip } from '../../plot/Tooltip';
import { orbitAround, type Sphere } from '../../space/orbit';
import { Space } from '../../space/Space';
import type { BuildScene } from '../../space/stage';
import { EMPHASIS, type Marks } from './point-colors';
import { placeNames, pointAt, type Viewed } from './point-places';
import { pointScene, type PointSizes, sizesOf, updatePoints } from './point-scene';
import { nameOf } from './PointList';
import type { SpriteSheet } from './sprite-sheet';
import { useGlide } from './use-glide';

/** Every layout reaches to 1. The rest is room for the outermost points. */
const WHOLE: Sphere = { center: [0, 0, 0], radius: 1.1 };
const FIRST_ORBIT = orbitAround(WHOLE);
const MIN_REACH_PIXELS = 10;

interface PointCloudProps {
  label: string;
  positions: Float32Array;
  looks: Uint8Array;
  marks: Marks;
  labels: PointLabels;
  sheet: SpriteSheet | undefined;
  isFlat: boolean;
  orbit: Orbit | undefined;
  onOrbit(orbit: Orbit | undefined): void;
  onChoose(point: number | undefined): void;
  tooltipOf(point: number): ReactNode;
}

/** The points in WebGL, under a layer of HTML that has their names and finds the one under the pointer. */
export function PointCloud(props: PointCloudProps): ReactElement {
  const { label, looks, marks, labels, sheet, isFlat, orbit = FIRST_ORBIT, onOrbit, onChoose, tooltipOf } = props;
  const positions = useGlide(props.positions);
  const points = positions.length / 3;
  const { surface: background, text: ink } = INKS[useTheme()];
  const latest = useRef<{ viewed: Viewed; sizes: PointSizes }>(undefined);
  const build = useCallback<BuildScene>((gl) => pointScene(gl, points, sheet), [points, sheet]);
  const update = useCallback(
    (scene: Transform, camera: Camera, size: Size) => {
      const sizes = sizesOf(points, size, WHOLE.radius / orbit.radius);
      const eyeDistance = isFlat ? 1 : Math.hypot(...orbit.center.map((at, axis) => camera.position[axis] - at));
      latest.current = { viewed: { positions, matrix: camera.projectionViewMatrix, size }, sizes };
      updatePoints(scene, { positions, looks, sizes, cells: sheet?.cells ?? 0, eyeDistance, background, ink });
    },
    [points, positions, looks, sheet, orbit, isFlat, background, ink],
  );
  useEffect(() => () => showTooltip(undefined), [props.positions]);

  const isFaded = (point: number): boolean => looks[4 * point + 3] === EMPHASIS.faded;
  function pointUnder(x: number, y: number): number | undefined {
    if (!latest.current) return undefined;
    const reach = Math.max(MIN_REACH_PIXELS, sheet ? 0.6 * latest.current.sizes.picture : 0);
    return pointAt(latest.current.viewed, [x, y], reach, isFaded);
  }
  function hover({ clientX: x, clientY: y, currentTarget }: PointerEvent): void {
    const { left, top } = currentTarget.getBoundingClientRect();
    const point = pointUnder(x - left, y - top);
    showTooltip(point === undefined ? undefined : { x, y, content: tooltipOf(point) });
  }
  function* worthNaming(): Generator<number> {
    if (marks.chosen !== undefined) yield marks.chosen;
    if (!labels.areDistinct) return;
    for (let at = 0; marks.marked && at < marks.marked.length; at++) yield marks.marked[at];
    // Where neither colours nor pictures tell what the points are, names do.
    if (marks.marked || sheet || labels.codes.length > 0) return;
    for (let point = 0; point < points; point++) yield point;
  }

  const orbiting = { whole: WHOLE, orbit, isFlat, onOrbit };
  return (
    <Space label={label} build={build} update={update} {...orbiting} onPick={(x, y) => onChoose(pointUnder(x, y))}>
      {({ projectionViewMatrix: matrix }, size) => {
        const { dot, picture } = sizesOf(points, size, WHOLE.radius / orbit.radius);
        const gap = 3 + 0.7 * Math.max(dot, sheet ? picture : 0);
        const names = placeNames({ positions, matrix, size }, worthNaming(), (point) => nameOf(labels, point), gap);
        return (
          <div className="point-names small" onPointerMove={hover} onPointerLeave={() => showTooltip(undefined)}>
            {names.map(({ point, text, left, top }) => (
              <span key={point} className={point === marks.chosen ? 'chosen' : undefined} style={{ left, top }}>
                {text}
              </span>
            ))}
          </div>
        );
      }}
    </Space>
  );
}
