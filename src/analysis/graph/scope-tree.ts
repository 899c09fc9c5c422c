import type { GraphNode, Pausing, WrittenNodes } from '../../format/graph/graph';
import { formatCount } from '../format-number';
import { FIRST_OUTPUT } from './onnx-outputs';

// Turns nodes' names into the tree of scopes that is drawn, labels its boxes, and chooses which scopes are open at first.

/** A node or a scope, as it is drawn. */
export interface Box {
  /** A node's name. Only a scope's ends with a slash. */
  id: string;
  /** What it is: an op, a class or a scope's name. */
  title: string;
  /** Which one it is. */
  detail: string;
  parent?: Box;
  /** Set on a scope. */
  children?: Box[];
  /** Set on a node: its index. */
  node?: number;
  /** A scope or a layer, or a scope of one node that is drawn as that node. */
  isModule: boolean;
  nodeCount: number;
}

export interface ScopeTree {
  root: Box;
  byId: Map<string, Box>;
  /** By a node's index. Those that are set aside have none. */
  boxOf: (Box | undefined)[];
  /** The scopes that are open until the user closes them. */
  firstOpen: Set<Box>;
}

type Writer = WrittenNodes['writer'];

/** More would be neither readable nor quick to lay out. */
const MAX_CHILDREN = 100;
const MAX_DEPTH = 24;
/** As many boxes and headings as fit a card. */
const FIRST_BOXES = 13;
/** A picture of so few says little, and may open to twice what fits. */
const FEW_BOXES = 5;

function partsOf({ name, op }: GraphNode): string[] {
  if (op === 'IO Node') return [name];
  const parts = name.split('/').filter(Boolean);
  return parts.length > MAX_DEPTH ? [...parts.slice(0, MAX_DEPTH), parts.slice(MAX_DEPTH).join('/')] : parts;
}

function nodeLabel({ name, op }: GraphNode, ownName: string, writer: Writer): Pick<Box, 'title' | 'detail'> {
  const slash = name.indexOf('/');
  if (op === 'IO Node') return { title: name.slice(0, Math.max(0, slash)) || op, detail: name.slice(slash + 1) };
  // PyTorch's own names are mostly serial numbers.
  if (writer === 'pytorch') return { title: op.replace(/^\w+::_?/, ''), detail: op === 'prim::GetAttr' ? ownName : '' };
  // So are ONNX's, beside the op's name.
  if (FIRST_OUTPUT.test(ownName) && op !== '' && ownName.startsWith(`${op}_`)) return { title: op, detail: '' };
  const saysMore = op !== '' && ownName.replace(/_\d+$/, '').toLowerCase() !== op.toLowerCase();
  return writer === 'keras' || saysMore ? { title: op, detail: ownName } : { title: ownName || op, detail: '' };
}

/** PyTorch names a module `Class[attribute]`. */
function scopeIn(parent: Box, part: string, call: number): Box {
  const [, title = part, attribute = ''] = /^([^[]+)\[(.*)\]$/s.exec(part) ?? [];
  const detail = [attribute, call > 1 ? `call ${call}` : ''].filter(Boolean).join(', ');
  const id = `${parent.id}${part}${call > 1 ? `//${call}` : ''}/`;
  const scope = { id, title, detail, parent, children: [], isModule: true, nodeCount: 0 };
  parent.children?.push(scope);
  return scope;
}

/**
 * A PyTorch trace is in the order of execution, so a module that the trace leaves and comes back to was called again.
 * With `splitsCalls` each call is a scope, where one shared ReLU would otherwise tie a block into a loop.
 */
export function* scopeTreeOf(
  nodes: readonly GraphNode[],
  isDrawn: (node: number) => boolean,
  writer: Writer,
  splitsCalls: boolean,
): Pausing<ScopeTree> {
  const root: Box = { id: '', title: '', detail: '', children: [], isModule: true, nodeCount: 0 };
  const scopePaths = new Set<string>();
  for (const [at, node] of nodes.entries()) {
    const parts = isDrawn(at) && writer === 'other' ? partsOf(node) : [];
    for (let path = '', depth = 0; depth < parts.length - 1; depth++) scopePaths.add((path += `${parts[depth]}/`));
    yield;
  }
  const latest = new Map<string, { scope: Box; call: number }>();
  const boxOf = new Array<Box | undefined>(nodes.length);
  for (const [at, node] of nodes.entries()) {
    if (!isDrawn(at)) continue;
    const parts = partsOf(node);
    let parent = root;
    // A node that has a scope's name, as `w` beside `w/read`, is in that scope.
    for (const part of scopePaths.has(`${parts.join('/')}/`) ? parts : parts.slice(0, -1)) {
      const key = `${parent.id}${part}/`;
      let { scope, call = 0 } = latest.get(key) ?? {};
      if (!scope || (splitsCalls && parent.children?.at(-1) !== scope)) {
        scope = scopeIn(parent, part, ++call);
        latest.set(key, { scope, call });
      }
      parent = scope;
    }
    const label = nodeLabel(node, parts.at(-1) ?? '', writer);
    boxOf[at] = {
      id: node.name.replace(/\/$/, '/\n'),
      ...label,
      parent,
      node: at,
      isModule: writer === 'keras',
      nodeCount: 1,
    };
    parent.children?.push(boxOf[at]);
    yield;
  }
  const byId = new Map<string, Box>();
  yield* tidy(root, writer, byId);
  return { root, byId, boxOf, firstOpen: firstOpenIn(root) };
}

/** Draws a scope of one node as that node, parts a crowded one, and counts the nodes in each. */
function* tidy(scope: Box, writer: Writer, byId: Map<string, Box>): Pausing<void> {
  const children: Box[] = [];
  for (const child of scope.children ?? []) {
    if (child.children) yield* tidy(child, writer, byId);
    const only = child.children?.length === 1 ? child.children[0] : undefined;
    const kept = only && !only.isModule ? Object.assign(only, mergedLabel(child, only, writer)) : child;
    if (kept !== child) Object.assign(kept, { parent: scope, isModule: true });
    children.push(kept);
    byId.set(kept.id, kept);
    scope.nodeCount += kept.nodeCount;
    yield;
  }
  scope.children = inParts(scope, scope.id, children, 0, byId);
}

function mergedLabel(scope: Box, node: Box, writer: Writer): Pick<Box, 'title' | 'detail'> {
  if (writer === 'pytorch') return { title: scope.title, detail: scope.detail };
  return { title: node.title, detail: [scope.title, node.detail].filter(Boolean).join('/') };
}

/** Puts too many boxes into numbered parts, in the order written: fifties, hundreds, thousands and so on. */
function inParts(parent: Box, scopeId: string, boxes: Box[], first: number, byId: Map<string, Box>): Box[] {
  if (boxes.length <= MAX_CHILDREN) return boxes.map((box) => Object.assign(box, { parent }));
  let size = MAX_CHILDREN / 2;
  while (boxes.length > (size * MAX_CHILDREN) / 4) size *= size < MAX_CHILDREN ? 2 : 10;
  return Array.from({ length: Math.ceil(boxes.length / size) }, (_, at) => {
    const [own, start] = [boxes.slice(at * size, (at + 1) * size), first + at * size];
    const part: Box = {
      id: `${scopeId}/${start + 1}+${size}/`,
      title: `${formatCount(start + 1)} to ${formatCount(start + own.length)}`,
      detail: [...new Set([own[0], own[own.length - 1]].map(({ title, detail }) => detail || title))].join(' … '),
      parent,
      isModule: false,
      nodeCount: own.reduce((sum, { nodeCount }) => sum + nodeCount, 0),
    };
    byId.set(part.id, part);
    return Object.assign(part, { children: inParts(part, scopeId, own, start, byId) });
  });
}

/** Opens what only wraps the model, and then level by level while the picture stays small and is one of modules. */
function firstOpenIn(root: Box): Set<Box> {
  const open = new Set<Box>();
  const holdsModules = ({ children = [] }: Box): boolean =>
    2 * children.filter(({ isModule }) => isModule).length > children.length;
  for (let shown = root.children ?? []; ;) {
    const scopes = shown.filter(({ children }) => children);
    const isAlone = open.size === 0 && scopes.length === 1;
    const wrapper = scopes.find((scope) => isAlone || scope.nodeCount > 0.9 * root.nodeCount);
    const wraps = wrapper && shown.length <= FIRST_BOXES && (open.size === 0 || holdsModules(wrapper));
    const opened = wraps ? [wrapper] : scopes.filter(holdsModules);
    const next = shown.flatMap((box) => (opened.includes(box) ? (box.children ?? []) : box));
    const fits = next.length + open.size + opened.length <= FIRST_BOXES * (shown.length <= FEW_BOXES ? 2 : 1);
    if (opened.length === 0 || !(wraps || fits)) return open;
    for (const scope of opened) open.add(scope);
    shown = next;
  }
}

/** The scopes around a box, the outermost first, without the root. */
export function scopesAround(box: Box | undefined): Box[] {
  const scopes: Box[] = [];
  for (let scope = box?.parent; scope?.parent; scope = scope.parent) scopes.unshift(scope);
  return scopes;
}
