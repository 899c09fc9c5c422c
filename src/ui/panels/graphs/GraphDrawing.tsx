import { type KeyboardEvent, memo, type ReactElement, type SVGAttributes, useId, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { BOX_HEIGHT, type GraphPicture, type PictureBox } from '../../../analysis/graph/picture-types';
import { type Theme, useTheme } from '../../../store/theme';
import { INKS } from '../../plot/colors';

// Every colour is an attribute, so that a copy of the element is a whole SVG file.

const TINTS: Record<Theme, { edge: string; closed: string; rim: string; open: [string, string]; lit: string }> = {
  light: { edge: '#8c96a3', closed: '#e4edf8', rim: '#9db8d9', open: ['#f6f8fb', '#edf1f6'], lit: '#1f5fa8' },
  dark: { edge: '#6b7786', closed: '#1e3047', rim: '#44648c', open: ['#1c222b', '#222a35'], lit: '#7fb4f0' },
};

const KEY_STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

interface DrawingProps {
  picture: GraphPicture;
  scale: number;
  selected: string | undefined;
  onPress(box: PictureBox): void;
}

export function GraphDrawing({ picture, scale, selected, onPress }: DrawingProps): ReactElement {
  const { width, height, boxes, edges } = picture;
  const theme = useTheme();
  const arrowId = useId().replace(/\W/g, '');
  const [hovered, setHovered] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const indexOf = (id: string | undefined): number => boxes.findIndex((box) => box.id === id);
  const [lit, chosen] = [indexOf(hovered ?? selected), boxes[indexOf(selected)]];
  const boxAt = (target: EventTarget): PictureBox | undefined =>
    boxes[Number((target as Element).closest<SVGElement>('[data-box]')?.dataset.box)];

  function onKeyDown(event: KeyboardEvent<SVGSVGElement>): void {
    const [box, step] = [boxAt(event.target), KEY_STEPS[event.key]];
    if (!box || event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) event.currentTarget.querySelector<SVGElement>(`[data-box="${boxes.indexOf(box) + step}"]`)?.focus();
    else if (event.key === 'Enter' || event.key === ' ') onPress(box);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <svg
      className="graph"
      role="group"
      aria-label={`A graph of ${plural(picture.nodeCount, 'node')}`}
      aria-description="The arrow keys go from box to box. Enter opens a scope, or a node’s details."
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
      fontFamily="Inter, system-ui, sans-serif"
      fontSize={12}
      onClick={({ target }) => {
        const box = boxAt(target);
        if (box) onPress(box);
      }}
      onPointerOver={({ target }) => setHovered(boxAt(target)?.id)}
      onPointerLeave={() => setHovered(undefined)}
      onFocus={({ target }) => setFocused(boxAt(target)?.id)}
      onKeyDown={onKeyDown}
    >
      {(['edge', 'lit'] as const).map((tint) => (
        <marker key={tint} id={arrowId + tint} markerUnits="userSpaceOnUse" orient="auto" overflow="visible">
          <path d="M0 0L-6 -3V3Z" fill={TINTS[theme][tint]} />
        </marker>
      ))}
      <Ground picture={picture} theme={theme} arrowId={arrowId} />
      <g className="unsaved" fill="none" stroke={TINTS[theme].lit} strokeWidth={1.5} markerEnd={`url(#${arrowId}lit)`}>
        {edges.map((edge, at) => (edge.from === lit || edge.to === lit) && <Edge key={at} {...edge} />)}
      </g>
      <Boxes boxes={boxes} theme={theme} tabStop={Math.max(0, indexOf(focused))} />
      {chosen && <Outline box={chosen} className="unsaved" fill="none" stroke={TINTS[theme].lit} strokeWidth={2} />}
    </svg>
  );
}

function Edge({ path, isControl }: GraphPicture['edges'][number]): ReactElement {
  return <path d={path} strokeDasharray={isControl ? '3 3' : undefined} />;
}

function Outline({ box, ...paint }: { box: PictureBox } & SVGAttributes<SVGElement>): ReactElement {
  const { x, y, width, height, look } = box;
  return <rect {...{ x, y, width, height }} rx={look === 'op' ? BOX_HEIGHT / 2 : 5} {...paint} />;
}

/** All that lies under the boxes. */
const Ground = memo(function Ground(props: { picture: GraphPicture; theme: Theme; arrowId: string }): ReactElement {
  const { width, height, boxes, edges, labels } = props.picture;
  const [ink, tint] = [INKS[props.theme], TINTS[props.theme]];
  return (
    <g aria-hidden>
      <rect width={width} height={height} fill={ink.surface} />
      {boxes.map(
        (box) =>
          box.look === 'open' && <Outline key={box.id} box={box} fill={tint.open[box.depth % 2]} stroke={tint.rim} />,
      )}
      <g fill="none" stroke={tint.edge} markerEnd={`url(#${props.arrowId}edge)`}>
        {edges.map((edge, at) => (
          <Edge key={at} {...edge} />
        ))}
      </g>
      <g
        fontSize={11}
        fill={ink.muted}
        stroke={tint.open[0]}
        strokeWidth={2.5}
        strokeLinejoin="round"
        paintOrder="stroke"
      >
        {labels.map(({ text, x, y }, at) => (
          <text key={at} x={x} y={y + 2.5}>
            {text}
          </text>
        ))}
      </g>
    </g>
  );
});

const Boxes = memo(function Boxes(props: { boxes: PictureBox[]; theme: Theme; tabStop: number }): ReactElement[] {
  const [ink, tint] = [INKS[props.theme], TINTS[props.theme]];
  return props.boxes.map((box, at) => {
    const { id, title, detail, look, x, y, width } = box;
    const isScope = look === 'open' || look === 'closed';
    const [middle, name] = [y + BOX_HEIGHT / 2, `${title} ${detail}`.trim()];
    const paint = {
      open: { fill: 'none', pointerEvents: 'all' },
      closed: { fill: tint.closed, stroke: tint.rim },
      module: { fill: ink.surface, stroke: tint.rim },
      op: { fill: ink.surface, stroke: ink.line },
    }[look];
    return (
      <g
        key={id}
        data-box={at}
        role="button"
        aria-label={name || '(no name)'}
        aria-expanded={isScope ? look === 'open' : undefined}
        tabIndex={at === props.tabStop ? 0 : -1}
      >
        {isScope && <title>{plural(box.nodeCount, 'node')}</title>}
        <Outline box={{ ...box, height: BOX_HEIGHT }} {...paint} />
        {isScope && (
          <path
            d={`M${x + 9} ${middle}h8${look === 'closed' ? 'm-4 -4v8' : ''}`}
            stroke={ink.muted}
            strokeWidth={1.3}
          />
        )}
        <text
          x={isScope ? x + 23 : x + width / 2}
          y={middle + 4}
          textAnchor={isScope ? undefined : 'middle'}
          fill={ink.text}
          // Edges enter an open scope through its heading.
          {...(look === 'open' && {
            stroke: tint.open[box.depth % 2],
            strokeWidth: 5,
            strokeLinejoin: 'round',
            paintOrder: 'stroke',
          })}
        >
          {title} <tspan fill={ink.muted}>{detail}</tspan>
        </text>
      </g>
    );
  });
});
