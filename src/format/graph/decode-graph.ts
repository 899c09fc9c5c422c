import type { GraphSource } from '../decode/summary';
import type { Pausing, WrittenNodes } from './graph';
import { decodeGraphDefs } from './graph-def';
import { decodeKerasModel } from './keras';

export const decodeGraph = (source: GraphSource, bytes: Uint8Array): Pausing<WrittenNodes> =>
  source === 'keras' ? decodeKerasModel(bytes) : decodeGraphDefs(source, bytes);
