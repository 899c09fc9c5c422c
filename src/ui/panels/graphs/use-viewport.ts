import { type ComponentProps, type RefObject, useLayoutEffect, useRef } from 'react';
import { BOX_HEIGHT, type GraphPicture, type PictureBox } from '../../../analysis/graph/picture-types';
import { clamp } from '../../../analysis/series/scale';
import { GRAPH_SCALES } from '../../../store/view/view';
import { useSize } from '../../hooks/use-size';
import { useWheel, zoomOf } from '../../hooks/use-wheel';

// The picture is in a box that scrolls, which gives wheels, fingers and scroll bars their usual work. This adds zooming
// and dragging, and keeps the reader's place when the picture changes.

interface ViewportOptions {
  graphId: string;
  /** Absent, the picture fits if it can still be read. */
  scale: number | undefined;
  onScale(scale: number): void;
  /** The box to bring into view, once the picture is the one that has it. */
  selected: string | undefined;
}

interface Viewport {
  scale: number;
  zoomBy(factor: number): void;
  fit(): void;
  /** Keeps a scope's heading where it is on the screen, in the next picture. */
  holdStill(box: PictureBox): void;
  /** Brings the selected box into view at the next render, although it was the last to be brought there. */
  revealAgain(): void;
  gestures: ComponentProps<'div'>;
}

type Point = [x: number, y: number];

/** A place in the picture, and the place in the window where it is to stay. */
interface Anchor {
  find(picture: GraphPicture): Point | undefined;
  inWindow: Point;
}

export const ZOOM_STEP = 1.25;
const LEAST_READABLE = 0.8;
const CLICK_PIXELS = 4;

const headOf = (box: PictureBox | undefined): Point | undefined =>
  box && [box.x + box.width / 2, box.y + BOX_HEIGHT / 2];
const boxIn = ({ boxes }: GraphPicture, id: string | undefined): PictureBox | undefined =>
  boxes.find((box) => box.id === id);

function toWindow(scroller: Element | null, scale: number, [x, y]: Point): Point {
  const { left = 0, top = 0 } = scroller?.querySelector('svg')?.getBoundingClientRect() ?? {};
  return [left + x * scale, top + y * scale];
}

function middleOf(element: Element): Point {
  const { left, top } = element.getBoundingClientRect();
  return [left + element.clientWidth / 2, top + element.clientHeight / 2];
}

export function useViewport(
  scroller: RefObject<HTMLElement | null>,
  picture: GraphPicture | undefined,
  { graphId, selected, onScale, ...options }: ViewportOptions,
): Viewport {
  const room = useSize(scroller);
  const fitting =
    room && picture ? Math.min(1, (room.width - 16) / picture.width, (room.height - 16) / picture.height) : 1;
  const scale = options.scale ?? Math.max(LEAST_READABLE, fitting);
  const anchor = useRef<Anchor>(undefined);
  const placed = useRef<{ graphId?: string; selected?: string }>({});

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !picture || !room) return;
    const move = (point: Point, [toX, toY]: Point): void => {
      const [x, y] = toWindow(element, scale, point);
      element.scrollBy(x - toX, y - toY);
    };
    const held = anchor.current?.find(picture);
    if (held && anchor.current) move(held, anchor.current.inWindow);
    anchor.current = undefined;
    const first = headOf(picture.boxes.at(0));
    if (first && placed.current.graphId !== graphId) move([first[0], 0], middleOf(element));
    placed.current.graphId = graphId;
  }, [scroller, picture, scale, room, graphId]);

  useLayoutEffect(() => {
    if (placed.current.selected === selected) return;
    const [element, head] = [scroller.current, picture && headOf(boxIn(picture, selected))];
    if (!element || !head || !room) return;
    placed.current.selected = selected;
    const [[x, y], [middleX, middleY]] = [toWindow(element, scale, head), middleOf(element)];
    const isInView =
      Math.abs(x - middleX) < element.clientWidth / 2 - 60 && Math.abs(y - middleY) < element.clientHeight / 2 - 40;
    if (!isInView) element.scrollBy(x - middleX, y - middleY);
  });

  function zoomTo(wanted: number, about = scroller.current && middleOf(scroller.current)): void {
    const [left, top] = toWindow(scroller.current, scale, [0, 0]);
    const next = Number(clamp(wanted, ...GRAPH_SCALES).toPrecision(3));
    if (about && next !== scale)
      anchor.current = { find: () => [(about[0] - left) / scale, (about[1] - top) / scale], inWindow: about };
    onScale(next);
  }

  // A pinch on a touchpad comes as the wheel with Ctrl.
  useWheel(scroller, (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(scale * zoomOf(event), [event.clientX, event.clientY]);
  });

  const press = useRef<{ at: Point; isDrag: boolean }>(undefined);
  const gestures: Viewport['gestures'] = {
    onPointerDown({ pointerType, target, currentTarget, clientX, clientY }) {
      // A press on the box itself may be on its scroll bar.
      const drags = pointerType === 'mouse' && target !== currentTarget;
      press.current = drags ? { at: [clientX, clientY], isDrag: false } : undefined;
    },
    onPointerMove({ buttons, pointerId, currentTarget, clientX, clientY }) {
      if (!press.current || buttons !== 1) return;
      const [x, y] = press.current.at;
      if (!press.current.isDrag && Math.hypot(clientX - x, clientY - y) < CLICK_PIXELS) return;
      // Captured, the pointer no longer clicks the box under it.
      currentTarget.setPointerCapture(pointerId);
      currentTarget.scrollBy(x - clientX, y - clientY);
      press.current = { at: [clientX, clientY], isDrag: true };
    },
    onKeyDown({ key, ctrlKey, metaKey }) {
      if (!ctrlKey && !metaKey && ['+', '=', '-'].includes(key))
        zoomTo(key === '-' ? scale / ZOOM_STEP : scale * ZOOM_STEP);
    },
  };

  return {
    scale,
    zoomBy: (factor) => zoomTo(scale * factor),
    fit: () => zoomTo(fitting),
    holdStill(box) {
      const inWindow = toWindow(scroller.current, scale, headOf(box) ?? [0, 0]);
      anchor.current = { find: (next) => headOf(boxIn(next, box.id)), inWindow };
    },
    revealAgain: () => void (placed.current.selected = undefined),
    gestures,
  };
}
