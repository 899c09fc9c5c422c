import { LRUCache } from 'lru-cache';
import type { Pausing } from '../../format/graph/graph';
import { LIMITS } from '../../format/limits';
import { formatCount, plural } from '../format-number';
import { arrange, type Arrangement, BOTTOM, type Extent, type Point, TOP } from './arrange';
import { curveThrough } from './curve';
import type { ExploredGraph } from './explored';
import { type Bundle, fold, waysDown } from './folded';
import { BOX_HEIGHT, type GraphPicture, type PictureBox } from './picture-types';
import type { Box } from './scope-tree';

// Each open scope is laid out by itself, the innermost first, and is then one large box in the scope around it. An edge
// runs through one link in each scope on its way, and those links meet at the scopes' borders.

/** What runs between two boxes of a scope, or between one and the scope's border. */
interface Stretch {
  scope: Box;
  from: number;
  to: number;
  /** Of the bundles that begin with it. */
  tensors: Map<string, string>;
  /** Its index among the scope's. */
  place: number;
}

const PADDING = 12;
const LETTER_WIDTH = 6.9;
const LABEL_LETTER_WIDTH = 7;
const MAX_LETTERS = 32;
const TOGGLE_WIDTH = 12;
const ARROW_LENGTH = 7;
/** Keeps an edge that runs upwards off one that runs down between the same boxes. */
const REVERSED_SHIFT = -7;

/** Repeated blocks are laid out once, and opening a scope lays out only those around it again. */
const arrangements = new LRUCache<string, Arrangement, Parameters<typeof arrange>>({
  max: 300,
  memoMethod: (_key, _stale, { context }) => arrange(...context),
});

/** Short, and fit for XML. */
function shown(text: string): string {
  const letters = [...text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')];
  if (letters.length > MAX_LETTERS) letters.splice(MAX_LETTERS / 2, letters.length - MAX_LETTERS + 1, '…');
  return letters.join('');
}

/** The engine has no fonts, so this is a generous guess. */
function headWidth({ title, detail, children }: Box): number {
  const weightOf = (letter: string): number => (letter > '\u2e7f' ? 1.9 : /[A-Zmw]/.test(letter) ? 1.3 : 1);
  const letters = [...`${shown(title)} ${shown(detail)}`.trim()].reduce((sum, letter) => sum + weightOf(letter), 0);
  return Math.ceil(letters * LETTER_WIDTH) + 2 * PADDING + (children ? TOGGLE_WIDTH : 0);
}

function labelOf(tensors: ReadonlyMap<string, string>): string {
  return tensors.size > 1 ? plural(tensors.size, 'tensor') : ([...tensors.values()][0] ?? '');
}

/** For each bundle its way from above, and for each scope all that runs in it. */
function stretchesOf(open: Map<Box, Box[]>, bundles: Bundle[]): { ways: Stretch[][]; inScope: Map<Box, Stretch[]> } {
  const places = new Map([...open.values()].flatMap((children) => children.map((box, at) => [box, at] as const)));
  const known = new Map([...open.keys()].map((scope) => [scope, new Map<string, Stretch>()]));
  function between(upper: Box | undefined, lower: Box | undefined): Stretch {
    const scope = (upper ?? lower)?.parent as Box;
    const [from, to] = [(upper && places.get(upper)) ?? TOP, (lower && places.get(lower)) ?? BOTTOM];
    const own = known.get(scope) as Map<string, Stretch>;
    const stretch = own.get(`${from} ${to}`) ?? { scope, from, to, tensors: new Map(), place: own.size };
    own.set(`${from} ${to}`, stretch);
    return stretch;
  }
  const ways = bundles.map(({ from, to, tensors, isReversed }) => {
    const [[upper, ...leaving], [lower, ...entering]] = isReversed ? waysDown(to, from) : waysDown(from, to);
    const way = [
      ...leaving.reverse().map((box) => between(box, undefined)),
      between(upper, lower),
      ...entering.map((box) => between(undefined, box)),
    ];
    for (const [key, shape] of tensors) way[isReversed ? way.length - 1 : 0].tensors.set(key, shape);
    return way;
  });
  return { ways, inScope: new Map([...known].map(([scope, own]) => [scope, [...own.values()]])) };
}

const middleOf = ({ x, y, width }: PictureBox): Point => [x + width / 2, y];

/** Where an edge meets a box's upper or lower side: near its middle, and towards where the edge goes. */
function anchorOn({ x, width }: PictureBox, y: number, [towards]: Point): Point {
  const [middle, reach] = [x + width / 2, width / 2 - PADDING];
  return [middle + Math.max(-reach, Math.min(reach, (towards - middle) / 3)), y];
}

export function* pictureOf(graph: ExploredGraph, toggles: Readonly<Record<string, boolean>>): Pausing<GraphPicture> {
  const { open, bundles, refusedScopes, omittedEdges } = yield* fold(graph, toggles);
  const { ways, inScope } = stretchesOf(open, bundles);
  const arranged = new Map<Box, Arrangement>();
  // The gap of a link to a border serves as the margin there.
  const leaves = (scope: Box): boolean => !!inScope.get(scope)?.some(({ to }) => to === BOTTOM);
  const liftIn = (scope: Box): number => (inScope.get(scope)?.some(({ from }) => from === TOP) ? PADDING : 0);
  const extentOf = (box: Box): Extent => {
    const [width, height] = arranged.get(box)?.extent ?? [];
    if (width === undefined || height === undefined) return [headWidth(box), BOX_HEIGHT];
    return [
      Math.max(headWidth(box), width + 2 * PADDING),
      BOX_HEIGHT + height + (leaves(box) ? PADDING / 3 : PADDING) - liftIn(box),
    ];
  };
  for (const [scope, children] of [...open].reverse()) {
    const links = (inScope.get(scope) ?? []).map(({ from, to, tensors }) => {
      return { from, to, labelWidth: labelOf(tensors).length * LABEL_LETTER_WIDTH };
    });
    const context: Parameters<typeof arrange> = [children.map(extentOf), links];
    arranged.set(scope, arrangements.memo(JSON.stringify(context), { context }));
    yield;
  }

  const boxes: PictureBox[] = [];
  const [indexOf, origins] = [new Map<Box, number>(), new Map<Box, Point>()];
  function place(scope: Box, origin: Point, depth: number): void {
    origins.set(scope, origin);
    const { corners } = arranged.get(scope) as Arrangement;
    const children = (open.get(scope) ?? []).map((box, at) => ({ box, corner: corners[at] }));
    for (const { box, corner } of children.sort((a, b) => a.corner[1] - b.corner[1] || a.corner[0] - b.corner[0])) {
      const [x, y, [width, height]] = [origin[0] + corner[0], origin[1] + corner[1], extentOf(box)];
      const inner = arranged.get(box);
      const look = inner ? 'open' : box.children ? 'closed' : box.isModule ? 'module' : 'op';
      const [title, detail] = [shown(box.title), shown(box.detail)];
      indexOf.set(box, boxes.length);
      boxes.push({ id: box.id, title, detail, look, depth, nodeCount: box.nodeCount, x, y, width, height });
      if (inner) place(box, [x + (width - inner.extent[0]) / 2, y + BOX_HEIGHT - liftIn(box)], depth + 1);
    }
  }
  place(graph.root, [PADDING, PADDING], 0);

  const routeOf = ({ scope, place }: Stretch): Arrangement['routes'][number] =>
    (arranged.get(scope) as Arrangement).routes[place];
  const inPicture = (scope: Box, [x, y]: Point): Point => {
    const [left, top] = origins.get(scope) ?? [0, 0];
    return [left + x, top + y];
  };
  function pointsOf(stretch: Stretch): Point[] {
    const points = routeOf(stretch).points.map((point) => inPicture(stretch.scope, point));
    const frame = boxes[indexOf.get(stretch.scope) ?? -1];
    if (stretch.from === TOP) points.unshift([points[0][0], frame.y]);
    if (stretch.to === BOTTOM) points.push([points[points.length - 1][0], frame.y + frame.height]);
    return points;
  }
  const edges: GraphPicture['edges'] = [];
  for (const [at, { from, to, tensors, isReversed }] of bundles.entries()) {
    const ends = [from, to].map((box) => indexOf.get(box) ?? 0);
    const [upper, lower] = (isReversed ? ends.toReversed() : ends).map((index) => boxes[index]);
    const inner = ways[at].flatMap(pointsOf);
    const start = anchorOn(upper, upper.y + upper.height, inner.at(0) ?? middleOf(lower));
    const end = anchorOn(lower, lower.y, inner.at(-1) ?? middleOf(upper));
    // An arrowhead sits on a straight piece.
    const neck: Point = isReversed ? [start[0], start[1] + ARROW_LENGTH] : [end[0], end[1] - ARROW_LENGTH];
    const points = isReversed ? [start, neck, ...inner, end] : [start, ...inner, neck, end];
    const path = curveThrough(isReversed ? points.reverse().map(([x, y]) => [x + REVERSED_SHIFT, y]) : points);
    edges.push({ from: ends[0], to: ends[1], path, isControl: tensors.size === 0 });
    yield;
  }
  const labels = [...inScope.values()].flat().flatMap((stretch) => {
    const { label } = routeOf(stretch);
    const [x, y] = inPicture(stretch.scope, label ?? [0, 0]);
    return label ? { text: labelOf(stretch.tensors), x, y } : [];
  });

  const problems = [...graph.problems];
  if (refusedScopes > 0)
    problems.push(
      `A picture has up to ${formatCount(LIMITS.graphBoxes)} boxes. Close some scopes to open ${formatCount(refusedScopes)} more.`,
    );
  if (omittedEdges > 0)
    problems.push(`Left out, past ${formatCount(LIMITS.graphLines)} lines: ${plural(omittedEdges, 'edge')}.`);
  const [width, height] = (arranged.get(graph.root) as Arrangement).extent.map((side) => Math.ceil(side + 2 * PADDING));
  return { width, height, boxes, edges, labels, nodeCount: graph.nodes.length, asideCount: graph.asideCount, problems };
}
