export interface NodeInput {
  name: string;
  /** Which of that node's outputs, or -1 where the log does not tell. */
  output: number;
  /** It only orders the two nodes, and carries no data. */
  isControl: boolean;
}

export type Attribute = [name: string, value: string];

export interface GraphNode {
  /** Slashes part its scopes. */
  name: string;
  op: string;
  inputs: NodeInput[];
  /** For each output, as it is shown. Empty or absent where it is unknown. */
  shapes: string[];
  /** The library's functions that it calls. */
  calls?: [attribute: string, name: string][];
  /** It stands for a variable that lives outside the graph. */
  isHandle?: boolean;
  /** Decoded on request, since few nodes are ever looked at. */
  attributes(): Attribute[];
}

export interface GraphFunction {
  /** The first of its nodes stand for its arguments. */
  argumentCount: number;
  nodes: GraphNode[];
  returns: NodeInput[];
}

/** A graph as it was written: names may repeat, and inputs may name no node. */
export interface WrittenNodes {
  writer: 'keras' | 'pytorch' | 'other';
  nodes: GraphNode[];
  functions: Map<string, GraphFunction>;
  /** What is left out, in sentences. */
  problems: string[];
}

/** Work that yields wherever it could pause. */
export type Pausing<Result> = Generator<void, Result>;

export const MAX_NAME_LENGTH = 1000;
const MAX_VALUE_LENGTH = 300;
const MAX_RANK = 12;

export const cutTo = (text: string, length = MAX_VALUE_LENGTH): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** A size that is no count is unknown. */
export function shapeText(sizes: readonly unknown[]): string {
  const shown = sizes.slice(0, MAX_RANK).map((size) => (typeof size === 'number' && size >= 0 ? size : '?'));
  if (sizes.length === 1) return `[${shown[0]}]`;
  return [...shown, ...(sizes.length > MAX_RANK ? ['…'] : [])].join('×') || 'scalar';
}

export const pastTheLimit = (count: number, noun: string): string =>
  `The graph is past the limit of ${count.toLocaleString('en-US')} ${noun}, so only its beginning is drawn.`;
