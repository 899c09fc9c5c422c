import { Graph, layout } from '@dagrejs/dagre';

// Lays out the boxes of one scope from top to bottom, with dagre. It cannot pause, and its time goes with the ranks that
// links cross. So it gets only as many links as it can route quickly, and the longest others share a lane at the right.

export type Point = [x: number, y: number];
export type Extent = [width: number, height: number];

/** In a link, the scope's own upper and lower border. */
export const TOP = -1;
export const BOTTOM = -2;

/** Boxes go by their index, and `from` has a lower one than `to`. */
export interface ScopeLink {
  from: number;
  to: number;
  labelWidth: number;
}

export interface Route {
  /** Between the two ends, from above. */
  points: Point[];
  /** The middle of its label's left side. */
  label?: Point;
}

export interface Arrangement {
  extent: Extent;
  /** The top left corner of each box. */
  corners: Point[];
  routes: Route[];
}

/** As dagre leaves it, with the middle of its label if it has one. */
interface LaidLink {
  points: { x: number; y: number }[];
  x?: number;
  y?: number;
}

const MAX_ROUTED_LINKS = 250;
const MAX_CROSSED_RANKS = 800;
/** More links than this beside one rank would push the boxes far apart, as in a DenseNet. */
const MAX_PASSING_LINKS = 12;
const GAP = 16;
const RANK_GAP = 30;
const LABEL_HEIGHT = 8;
const LABEL_OFFSET = 6;
const LEAST_ROW_WIDTH = 520;
/** A link that is not drawn, and only keeps the borders outermost, must not bend those that are. */
const DRAWN_WEIGHT = 4;

/** The links to route: for each box one that fixes its rank, and then the shortest. */
function affordable(boxCount: number, links: readonly ScopeLink[]): Set<ScopeLink> {
  const placeOf = (end: number): number => (end === TOP ? 0 : end === BOTTOM ? boxCount + 1 : end + 1);
  const ranks = new Array<number>(boxCount + 2).fill(0);
  const fixing = new Map<number, ScopeLink>();
  for (const link of links.toSorted((a, b) => placeOf(a.from) - placeOf(b.from))) {
    const rank = ranks[placeOf(link.from)] + 1;
    if (rank > ranks[placeOf(link.to)]) fixing.set(link.to, link);
    ranks[placeOf(link.to)] = Math.max(rank, ranks[placeOf(link.to)]);
  }
  const spanOf = ({ from, to }: ScopeLink): number => ranks[placeOf(to)] - ranks[placeOf(from)];
  const routed = new Set(fixing.values());
  const passing = ranks.map(() => 0);
  for (const { from, to } of links)
    for (let rank = ranks[placeOf(from)] + 1; rank < ranks[placeOf(to)]; rank++) passing[rank]++;
  const longest = Math.max(...passing) > MAX_PASSING_LINKS ? 1 : Infinity;
  let crossed = 0;
  for (const link of links.toSorted((a, b) => spanOf(a) - spanOf(b))) {
    if (spanOf(link) > longest || routed.size >= MAX_ROUTED_LINKS || (crossed += spanOf(link)) > MAX_CROSSED_RANKS)
      break;
    routed.add(link);
  }
  return routed;
}

function laidOut(extents: readonly Extent[], routed: readonly ScopeLink[]): Graph {
  const graph = new Graph().setGraph({ nodesep: GAP, edgesep: 10, ranksep: RANK_GAP });
  const [starts, ends] = [new Set(routed.map(({ from }) => from)), new Set(routed.map(({ to }) => to))];
  for (const box of new Set([...starts, ...ends].sort((a, b) => a - b))) {
    const [width, height] = extents[box] ?? [1, 1];
    graph.setNode(`${box}`, { width, height });
  }
  for (const { from, to, labelWidth } of routed) {
    const label = { width: labelWidth, height: LABEL_HEIGHT, labelpos: 'r', labeloffset: LABEL_OFFSET };
    graph.setEdge(`${from}`, `${to}`, { weight: DRAWN_WEIGHT, ...(labelWidth > 0 && label) });
  }
  if (starts.has(TOP)) for (const box of starts) if (box >= 0 && !ends.has(box)) graph.setEdge(`${TOP}`, `${box}`, {});
  if (ends.has(BOTTOM))
    for (const box of ends) if (box >= 0 && !starts.has(box)) graph.setEdge(`${box}`, `${BOTTOM}`, {});
  if (routed.length > 0) layout(graph);
  return graph;
}

/** dagre's own width leaves out the links that pass beside all boxes. This moves them in, and gives the whole width. */
function widthWithLinks(graph: Graph): number {
  const links = graph.edges().map((edge) => graph.edge(edge) as LaidLink);
  const bends = links.flatMap(({ points }) => points);
  const shift = -bends.reduce((least, { x }) => Math.min(least, x), 0);
  const width = bends.reduce((most, { x }) => Math.max(most, x), (graph.graph() as { width?: number }).width ?? 0);
  const places = [...bends, ...links, ...graph.nodes().map((box) => graph.node(box) as { x: number })];
  for (const place of new Set(places)) if (place.x !== undefined) place.x += shift;
  return width + shift;
}

export function arrange(extents: readonly Extent[], links: readonly ScopeLink[]): Arrangement {
  const routed = affordable(extents.length, links);
  const graph = laidOut(extents, [...routed]);
  let [width, height] = [widthWithLinks(graph), (graph.graph() as { height?: number }).height ?? 0];
  const centreOf = (box: number): { x: number; y: number } | undefined => graph.node(`${box}`);
  // A rank is as tall as its tallest box, and a link must pass all of that before it bends.
  const reaches = new Map<number, number>();
  extents.forEach(([, tall], box) => {
    const y = centreOf(box)?.y;
    if (y !== undefined) reaches.set(y, Math.max(reaches.get(y) ?? 0, tall / 2));
  });

  // Boxes without a link would make one endless rank, so they fill rows below.
  const rowWidth = Math.max(width, LEAST_ROW_WIDTH);
  let [left, top] = [0, height && height + GAP];
  const corners = extents.map(([wide, tall], box): Point => {
    const centre = centreOf(box);
    if (centre) return [centre.x - wide / 2, centre.y - tall / 2];
    if (left > 0 && left + wide > rowWidth) [left, top] = [0, height + GAP / 2];
    [width, height, left] = [Math.max(width, left + wide), Math.max(height, top + tall), left + wide + GAP / 2];
    return [left - wide - GAP / 2, top];
  });

  const lane = width + GAP;
  const routes = links.map((link): Route => {
    const { from, to } = link;
    if (!routed.has(link)) {
      const start = from === TOP ? 0 : corners[from][1] + extents[from][1] + RANK_GAP / 3;
      const end = to === BOTTOM ? height : corners[to][1] - RANK_GAP / 3;
      return { points: [start, end].map((y) => [lane, y]) };
    }
    const edge = graph.edge(`${from}`, `${to}`) as LaidLink;
    const points = edge.points.slice(1, -1).flatMap(({ x, y }): Point[] => {
      const reach = y === edge.y ? LABEL_HEIGHT / 2 : reaches.get(y);
      if (reach) return [y - reach, y + reach].map((own) => [x, own]);
      // A bend between two ranks is only needed to say where a border is crossed.
      return from === TOP || to === BOTTOM ? [[x, y]] : [];
    });
    const [above, below] = [from, to].map((box) => (box < 0 ? undefined : centreOf(box)));
    const spare = (box: number, y: number): number => (reaches.get(y) ?? 0) - extents[box][1] / 2;
    if (above && spare(from, above.y) > 0) points.unshift([above.x, above.y + (reaches.get(above.y) ?? 0)]);
    if (below && spare(to, below.y) > 0) points.push([below.x, below.y - (reaches.get(below.y) ?? 0)]);
    return { points, label: edge.x === undefined ? undefined : [edge.x - link.labelWidth / 2, edge.y ?? 0] };
  });
  return { extent: [routed.size < links.length ? lane : width, height], corners, routes };
}
