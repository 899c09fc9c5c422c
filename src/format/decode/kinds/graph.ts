import { textOf, viewOf } from '../../bytes';
import { maskedCrc } from '../../records/crc32c';
import { Reader } from '../protobuf-runtime';
import type { GraphSource, SummaryData } from '../summary';
import { stringsOf, type TensorMessage } from '../tensor';
import { key, messagesAt, nextField } from '../wire-fields';

// Loading only finds a graph, and tells it from others. It is decoded when it is shown.

type GraphData = Extract<SummaryData, { kind: 'graph' }>;

/** The field numbers that lead from what a source holds to its `GraphDef`s. */
export const GRAPH_DEF_PATHS: Record<Exclude<GraphSource, 'keras'>, number[]> = {
  graph_def: [],
  meta_graph_def: [2],
  run_metadata: [4, 2],
};

export const NODE_FIELD = 1;
const NODE = key(NODE_FIELD, 2);
const NODE_DEVICE = key(4, 2);

/** Undefined for a graph without nodes. One that is damaged is kept, so that its panel can say so. */
export function graphIn(source: GraphSource, bytes: Uint8Array): GraphData | undefined {
  const graphWith = (checksum: number): GraphData => ({ kind: 'graph', source, checksum, files: [bytes] });
  const plainly = (): GraphData => graphWith(maskedCrc(viewOf(bytes), 0, bytes.length));
  if (source === 'keras') return /"layers"\s*:\s*\[\s*\{/.test(textOf(bytes)) ? plainly() : undefined;
  try {
    const graphDefs = [...messagesAt(bytes, GRAPH_DEF_PATHS[source])];
    if (graphDefs.every((graphDef) => messagesAt(graphDef, [NODE_FIELD]).next().done)) return undefined;
    return graphWith(graphDefs.reduce((sum, graphDef) => mixed(sum + checksumOf(graphDef)), 0));
  } catch {
    return plainly();
  }
}

export const decodeGraphTensor =
  (source: GraphSource) =>
  (tensor: TensorMessage): SummaryData | undefined => {
    const bytes = stringsOf(tensor)?.[0];
    return bytes && (graphIn(source, bytes) ?? { kind: 'other', what: 'a graph without nodes', bytes: bytes.length });
  };

/** The same for ranks that wrote one graph, although each has its own device, and its attributes in another order. */
function checksumOf(graphDef: Uint8Array): number {
  const [view, reader] = [viewOf(graphDef), new Reader(graphDef)];
  let whole = 0;
  while (reader.pos < graphDef.length) {
    const { key: outerKey, start, end } = nextField(reader);
    let sum = outerKey === NODE ? 0 : maskedCrc(view, start, end);
    for (reader.pos = outerKey === NODE ? start : end; reader.pos < end;) {
      const field = nextField(reader);
      if (field.key !== NODE_DEVICE) sum = (sum + mixed(maskedCrc(view, field.start, field.end) + field.key)) | 0;
    }
    whole = mixed(whole + sum);
  }
  return whole;
}

function mixed(number: number): number {
  const product = Math.imul(number, 0x9e3779b1);
  return product ^ (product >>> 15);
}
