import type { Pausing } from '../../format/graph/graph';
import { LIMITS } from '../../format/limits';
import { listAt } from '../../model/multimap';
import type { ExploredGraph } from './explored';
import { shapeOn } from './linked';
import { type Box, scopesAround } from './scope-tree';

// Reduces a graph to what is on screen: a closed scope stands for all its nodes, and edges between two boxes become one.

/** All the edges from one box on screen to another. */
export interface Bundle {
  from: Box;
  to: Box;
  /** The shapes of what it carries, by node and output. Empty if it only orders nodes. */
  tensors: Map<string, string>;
  /** Set where a cycle makes it run upwards. */
  isReversed: boolean;
}

/** A graph with some scopes open. */
export interface Folded {
  /** The root too. Each has its children in an order in which every bundle that is not reversed runs forwards. */
  open: Map<Box, Box[]>;
  bundles: Bundle[];
  refusedScopes: number;
  omittedEdges: number;
}

/** The boxes from the innermost scope that holds both down to each of the two. */
export function waysDown(a: Box, b: Box): [Box[], Box[]] {
  const [toA, toB] = [a, b].map((box) => [...scopesAround(box), box]);
  const parting = toA.findIndex((box, depth) => box !== toB[depth]);
  return [toA.slice(parting), toB.slice(parting)];
}

/** `toggles` has the scopes that the user opened or closed, by id. */
export function* fold(graph: ExploredGraph, toggles: Readonly<Record<string, boolean>>): Pausing<Folded> {
  const folded: Folded = { open: new Map(), bundles: [], refusedScopes: 0, omittedEdges: 0 };
  let boxCount = 0;
  const queue = [graph.root];
  for (const scope of queue) {
    const children = scope.children ?? [];
    if (boxCount + children.length > LIMITS.graphBoxes) {
      folded.refusedScopes++;
      continue;
    }
    boxCount += children.length;
    folded.open.set(scope, children);
    queue.push(...children.filter((box) => box.children && (toggles[box.id] ?? graph.firstOpen.has(box))));
  }

  const shownAs: (Box | undefined)[] = [];
  for (const box of graph.boxOf) {
    shownAs.push(scopesAround(box).find((scope) => !folded.open.has(scope)) ?? box);
    yield;
  }
  const bundlesFrom = new Map<Box, Map<Box, Bundle>>();
  for (const [node, links] of graph.inputs.entries()) {
    for (const link of links) {
      const [from, to] = [shownAs[link.from], shownAs[node]];
      if (!from || !to || from === to) continue;
      const own = bundlesFrom.get(from) ?? new Map<Box, Bundle>();
      if (!own.has(to) && folded.bundles.length >= LIMITS.graphLines) {
        folded.omittedEdges++;
        continue;
      }
      const bundle = own.get(to) ?? { from, to, tensors: new Map(), isReversed: false };
      if (!own.has(to)) folded.bundles.push(bundle);
      bundlesFrom.set(from, own.set(to, bundle));
      if (!link.isControl) bundle.tensors.set(`${link.from}:${link.output}`, shapeOn(graph, link));
    }
    yield;
  }
  breakCycles(folded);
  return folded;
}

/** Sorts each scope's children by a depth-first search, and marks the bundles that then run backwards. */
function breakCycles({ open, bundles }: Folded): void {
  const siblings = bundles.map(({ from, to }) => waysDown(from, to).map(([outermost]) => outermost));
  const successors = new Map<Box, Box[]>();
  for (const [from, to] of siblings) listAt(successors, from).push(to);
  const fed = new Set(siblings.map(([, to]) => to));
  const [seen, finishedAt] = [new Set<Box>(), new Map<Box, number>()];
  function visit(box: Box): void {
    if (seen.has(box)) return;
    seen.add(box);
    successors.get(box)?.forEach(visit);
    finishedAt.set(box, finishedAt.size);
  }
  const order = (a: Box, b: Box): number => (finishedAt.get(b) ?? 0) - (finishedAt.get(a) ?? 0);
  for (const [scope, children] of open) {
    const isLinked = (box: Box): boolean => fed.has(box) || successors.has(box);
    [...children.filter((box) => !fed.has(box)), ...children].forEach(visit);
    open.set(scope, [...children.filter(isLinked).sort(order), ...children.filter((box) => !isLinked(box))]);
  }
  bundles.forEach((bundle, at) => (bundle.isReversed = order(siblings[at][0], siblings[at][1]) > 0));
}
