import { type Attribute, cutTo, type Pausing } from '../../format/graph/graph';
import { formatCount } from '../format-number';
import type { ExploredGraph } from './explored';
import { type Link, shapeOn } from './linked';
import { type Box, scopesAround } from './scope-tree';

/** A node or a scope in a list. */
export interface Mention {
  id: string;
  title: string;
  detail: string;
  /** A shape, a constant's value, or where it is. */
  note: string;
  /** The ids of the scopes that must be open for it to be seen. */
  within: string[];
}

export interface Mentions {
  total: number;
  /** The first of them. */
  shown: Mention[];
}

export interface BoxDetails {
  title: string;
  name: string;
  /** Whether it is set aside. */
  isAside: boolean;
  attributes: Attribute[];
  inputs: Mentions;
  outputs: Mentions;
}

const MAX_MENTIONS = 100;
const MAX_VALUE_LETTERS = 60;
const MAX_LISTED_OPS = 20;

const pathOf = (box: Box): string =>
  scopesAround(box)
    .filter(({ isModule }) => isModule)
    .map(({ title, detail }) => detail || title)
    .join(' › ');

function mentionOfBox(box: Box, note: string): Mention {
  return { id: box.id, title: box.title, detail: box.detail, note, within: scopesAround(box).map(({ id }) => id) };
}

/** What a node that is set aside stands for: a constant's value, a weight's name, or a list of those. */
function valueOf(graph: ExploredGraph, node: number, opensLists = true): string {
  const { op, attributes } = graph.nodes[node];
  if (op === 'prim::ListConstruct' && opensLists)
    return `[${graph.inputs[node]
      .slice(0, 8)
      .map(({ from }) => valueOf(graph, from, false) || '…')
      .join(', ')}]`;
  const value = attributes().find(([name]) => name === 'value' || name === 'name')?.[1];
  return cutTo(value ?? (op === 'prim::Constant' ? 'None' : ''), MAX_VALUE_LETTERS);
}

function mentionOfNode(graph: ExploredGraph, node: number, note: string): Mention {
  const box = graph.boxOf[node];
  if (box) return mentionOfBox(box, note);
  const { name, op } = graph.nodes[node];
  const detail = graph.writer === 'pytorch' ? '' : name.split('/').slice(-2).join('/');
  return { id: name, title: op.replace(/^\w+::/, ''), detail, note: valueOf(graph, node) || note, within: [] };
}

const firstOf = <Item>(items: readonly Item[], mention: (item: Item) => Mention): Mentions => ({
  total: items.length,
  shown: items.slice(0, MAX_MENTIONS).map(mention),
});

/** What has every word in its name or op, in any case. Outer boxes come first, and what is set aside last. */
export function* searchGraph(graph: ExploredGraph, text: string): Pausing<Mentions> {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (name: string, op = ''): boolean => {
    const searched = `${name} ${op}`.toLowerCase();
    return words.every((word) => searched.includes(word));
  };
  const found: (Box | number)[] = [];
  const queue = [...(graph.root.children ?? [])];
  for (const box of queue) {
    const isPart = box.children && !box.isModule;
    if (!isPart && matches(box.id, graph.nodes[box.node ?? -1]?.op)) found.push(box);
    queue.push(...(box.children ?? []));
    yield;
  }
  for (const [node, { name, op }] of graph.nodes.entries()) {
    if (!graph.boxOf[node] && matches(name, op)) found.push(node);
    yield;
  }
  return firstOf(found, (each) =>
    typeof each === 'number' ? mentionOfNode(graph, each, '') : mentionOfBox(each, pathOf(each)),
  );
}

const nodesIn = (box: Box): number[] => (box.node === undefined ? (box.children ?? []).flatMap(nodesIn) : [box.node]);

function opCountsOf(graph: ExploredGraph, nodes: readonly number[]): Attribute[] {
  const counts = new Map<string, number>();
  for (const node of nodes) counts.set(graph.nodes[node].op, 1 + (counts.get(graph.nodes[node].op) ?? 0));
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, MAX_LISTED_OPS);
  return [['nodes', formatCount(nodes.length)], ...commonest.map(([op, count]): Attribute => [op, formatCount(count)])];
}

/** Null if the graph has no such node or scope. */
export function detailsOf(graph: ExploredGraph, id: string): BoxDetails | null {
  const box = graph.byId.get(id);
  const index = box ? box.node : graph.indexOf.get(id);
  const nodes = index === undefined ? box && nodesIn(box) : [index];
  if (!nodes) return null;
  const node = graph.nodes[index ?? -1];
  // A node lists all of its arguments, in order. A scope lists only the drawn nodes outside it, each once.
  const inside = new Set(nodes);
  const isListed = (other: number): boolean => !!node || (!inside.has(other) && !!graph.boxOf[other]);
  const links = nodes.flatMap((own) => graph.inputs[own]).filter(({ from }) => isListed(from));
  const inputs = node ? links : [...new Map(links.map((link) => [link.from, link])).values()];
  const consumers = [...new Set(nodes.flatMap((own) => graph.consumers[own]))].filter(isListed);
  const noteOn = (link: Link): string => (link.isControl ? 'control' : shapeOn(graph, link));
  const shapes = cutTo(Array.from(node?.shapes ?? [], (shape) => shape || '?').join(', '));
  return {
    title: node?.op || (box?.title ?? ''),
    name: node?.name ?? (box?.isModule ? id.replace(/\/\/\d+/g, '').slice(0, -1) : (box?.detail ?? '')),
    isAside: !box,
    attributes: node
      ? [...(shapes ? [['shape', shapes] satisfies Attribute] : []), ...node.attributes()]
      : opCountsOf(graph, nodes),
    inputs: firstOf(inputs, (link) => mentionOfNode(graph, link.from, noteOn(link))),
    outputs: firstOf(consumers, (consumer) => mentionOfNode(graph, consumer, '')),
  };
}
