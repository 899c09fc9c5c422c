import { parseJson, textOf } from '../bytes';
import { LIMITS } from '../limits';
import {
  type Attribute,
  cutTo,
  type GraphNode,
  MAX_NAME_LENGTH,
  type NodeInput,
  pastTheLimit,
  type Pausing,
  shapeText,
  type WrittenNodes,
} from './graph';

// A model's JSON, of Keras 2 or 3. Each layer is a node, and each model a scope.

type Json = Partial<Record<string, unknown>>;

/** A layer's output, as another layer of the same model names it. */
interface Reference {
  layer: string;
  output: number;
  shape?: string;
}

/** Where a layer's inputs go, and its outputs come from. For a nested model those are layers inside it. */
interface Ends {
  entries: GraphNode[];
  exits?: { node: GraphNode; output: number }[];
}

const MAX_DEPTH = 32;
const MAX_ATTRIBUTES = 100;

const objectOf = (value: unknown): Json => (typeof value === 'object' && value !== null ? (value as Json) : {});
const nameOf = (value: unknown, otherwise: string): string =>
  typeof value === 'string' && value ? value.slice(0, MAX_NAME_LENGTH) : otherwise;

/** Keras 2 wraps a tuple in an object. */
function shapeIn(value: unknown): string | undefined {
  const sizes = objectOf(value).items ?? value;
  return Array.isArray(sizes) && sizes.every((size) => size === null || typeof size === 'number')
    ? shapeText(sizes)
    : undefined;
}

/** Both versions write `[layer, call, output]`, at any depth of a call's arguments. */
function referencesIn(value: unknown, found: Reference[] = [], depth = 0, shape?: string): Reference[] {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return found;
  if (Array.isArray(value) && typeof value[0] === 'string' && Number.isInteger(value[1]) && Number.isInteger(value[2]))
    found.push({ layer: nameOf(value[0], ''), output: value[2], shape });
  const own = 'keras_history' in value ? shapeIn(objectOf(value).shape) : undefined;
  for (const inner of Object.values(value)) referencesIn(inner, found, depth + 1, own);
  return found;
}

/** An initializer, a dtype policy and the like go by their class or name. */
function settingText(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth > 2) return '…';
  const { class_name: className, config, items } = objectOf(value);
  const list = items ?? value;
  if (Array.isArray(list)) return `[${list.map((item) => settingText(item, depth + 1)).join(', ')}]`;
  if (className === 'DTypePolicy') return settingText(objectOf(config).name, depth + 1);
  const settings = Object.entries(objectOf(className ? config : value)).filter(([, own]) => own !== null);
  const listed = settings.map(([name, own]) => `${name}=${settingText(own, depth + 1)}`).join(', ');
  return `${nameOf(className, '')}${listed ? `(${listed})` : ''}`;
}

const attributesIn = (config: Json): Attribute[] =>
  Object.entries(config)
    .filter(([name, value]) => name !== 'name' && value !== null)
    .slice(0, MAX_ATTRIBUTES)
    .map(([name, value]) => [cutTo(name), cutTo(settingText(value))]);

function outputOf({ entries, exits }: Ends, output: number): { node: GraphNode; output: number } | undefined {
  return exits ? exits[output] : { node: entries[0], output };
}

/** `from` has an input for each argument of each call. A nested model's input layers take one each, in order. */
function connect(from: (NodeInput | undefined)[], { entries }: Ends): void {
  from.forEach((input, at) => input && entries[at % entries.length]?.inputs.push(input));
}

function inputFrom(ends: Ends | undefined, { output, shape }: Omit<Reference, 'layer'>): NodeInput | undefined {
  const source = ends && outputOf(ends, output);
  if (source && shape && source.output >= 0 && source.output < MAX_ATTRIBUTES)
    source.node.shapes[source.output] ||= shape;
  return source && { name: source.node.name, output: source.output, isControl: false };
}

function* addLayer(layer: Json, name: string, into: WrittenNodes, depth: number): Pausing<Ends> {
  const config = objectOf(layer.config);
  // The oldest Sequential has its layers in place of a config.
  const layers = Array.isArray(layer.config) ? layer.config : config.layers;
  if (Array.isArray(layers) && depth < MAX_DEPTH)
    return yield* addModel(layers.map(objectOf), config, name, into, depth);
  const op = nameOf(layer.class_name, 'Layer');
  const shape = op === 'InputLayer' && shapeIn(config.batch_shape ?? config.batch_input_shape);
  const node = { name, op, inputs: [], shapes: shape ? [shape] : [], attributes: () => attributesIn(config) };
  into.nodes.push(node);
  yield;
  return { entries: [node] };
}

function* addModel(layers: Json[], config: Json, scope: string, into: WrittenNodes, depth: number): Pausing<Ends> {
  const added: Ends[] = [];
  const byName = new Map<string, Ends>();
  for (const layer of layers) {
    if (into.nodes.length >= LIMITS.graphNodes) {
      into.problems = [pastTheLimit(LIMITS.graphNodes, 'nodes')];
      break;
    }
    const name = nameOf(objectOf(layer.config).name ?? layer.name, `layer_${added.length + 1}`);
    added.push(yield* addLayer(layer, `${scope}/${name}`, into, depth + 1));
    // A call names a layer by its outer name, which need not be its config's.
    byName.set(nameOf(layer.name, name), added[added.length - 1]);
  }
  const isSequential = !layers.some((layer) => Array.isArray(layer.inbound_nodes) && layer.inbound_nodes.length > 0);
  for (const [at, ends] of added.entries()) {
    const { inbound_nodes: calls, build_config: built } = layers[at];
    const from = isSequential
      ? [inputFrom(added[at - 1], { output: 0, shape: shapeIn(objectOf(built).input_shape) })]
      : referencesIn(calls).map((reference) => inputFrom(byName.get(reference.layer), reference));
    if (!isSequential || !config.input_layers) connect(from, ends);
    yield;
  }
  const named = (references: unknown, otherwise: Ends | undefined): { ends?: Ends; output: number }[] =>
    references
      ? referencesIn(references).map(({ layer, output }) => ({ ends: byName.get(layer), output }))
      : [{ ends: otherwise, output: 0 }];
  return {
    entries: named(config.input_layers, added[0]).flatMap(({ ends }) => ends?.entries[0] ?? []),
    exits: named(config.output_layers, added.at(-1)).flatMap(
      ({ ends, output }) => (ends && outputOf(ends, output)) ?? [],
    ),
  };
}

export function* decodeKerasModel(bytes: Uint8Array): Pausing<WrittenNodes> {
  const written: WrittenNodes = { writer: 'keras', nodes: [], functions: new Map(), problems: [] };
  const model = parseJson(textOf(bytes));
  if (model === undefined) return { ...written, problems: ['The model’s description is not valid JSON.'] };
  yield* addLayer(objectOf(model), nameOf(objectOf(objectOf(model).config).name, 'model'), written, 0);
  return written;
}
