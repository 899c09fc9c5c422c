import { textOf } from '../bytes';
import { decodeGraphTensor } from './kinds/graph';
import { decodeHistogramTensor, decodeLegacyHistogram } from './kinds/histogram';
import { decodeHparams } from './kinds/hparams';
import { decodeLayoutTensor } from './kinds/layout';
import { decodeAudioTensor, decodeImageTensor, decodeLegacyAudio, decodeLegacyImage } from './kinds/media';
import { decodeMeshPart, MESH_PLUGIN, meshPluginOf, plainPluginOf } from './kinds/mesh';
import { decodePrCurveTensor, decodeScalarTensor, decodeTextTensor } from './kinds/plain-tensors';
import { Event, type SummaryValue } from './proto';
import { readerOf } from './protobuf-runtime';
import type { SummaryData } from './summary';
import type { TensorMessage } from './tensor';
import { messagesAt } from './wire-fields';

// The general way to decode a summary value. Old writers use a field of its own for each kind, such as `simple_value`
// or `histo`. Newer ones write every kind as a tensor, and name a plugin that says how to read it. They may name it
// only in a tag's first value.

export type ValueMessage = SummaryValue.$Properties;

export const SCALARS_PLUGIN = 'scalars';

/** The field numbers that lead from an event to its summary's values. */
const VALUE_PATH = [5, 1];

type TensorDecoder = (tensor: TensorMessage, plugin: string, encoded: () => Uint8Array) => SummaryData | undefined;

/** By plugin name. A decoder returns undefined, or throws, for a tensor that does not have its kind's form. */
const TENSOR_DECODERS = new Map<string, TensorDecoder>([
  [SCALARS_PLUGIN, decodeScalarTensor],
  ['histograms', decodeHistogramTensor],
  ['images', decodeImageTensor],
  ['audio', decodeAudioTensor],
  ['text', decodeTextTensor],
  ['pr_curves', decodePrCurveTensor],
  ['custom_scalars', decodeLayoutTensor],
  [MESH_PLUGIN, (tensor, plugin, encoded) => decodeMeshPart(tensor, plugin, encoded())],
  ['graph_keras_model', decodeGraphTensor('keras')],
  ['graph_run_metadata', decodeGraphTensor('run_metadata')],
  ['graph_run_metadata_graph', decodeGraphTensor('run_metadata')],
]);

/** Undefined if the payload is not an event. Every `bytes` field of the result is a view into `payload`. */
export function decodeEvent(payload: Uint8Array): Event | undefined {
  try {
    return Event.decode(readerOf(payload));
  } catch {
    return undefined;
  }
}

/** Gives views of the bytes of an event's `count` values, by index. It looks for them only when first asked. */
export function encodedValuesIn(payload: Uint8Array, count: number): (index: number) => Uint8Array {
  let values: Uint8Array[] | undefined;
  return (index) => {
    try {
      values ??= [...messagesAt(payload, VALUE_PATH)];
    } catch {
      values = [];
    }
    // Of an event that has a summary twice, protobufjs may have kept only the last.
    return values.at(index - count) ?? new Uint8Array(0);
  };
}

export function tagOf(value: ValueMessage): string {
  return textOf(value.tag) || textOf(value.nodeName);
}

/** The plugin that the value itself names, by its payload or its metadata; '' if it relies on an earlier value's. */
export function ownPluginOf(value: ValueMessage): string {
  if (value.simpleValue != null) return SCALARS_PLUGIN;
  if (value.histo) return 'histograms';
  if (value.image) return 'images';
  if (value.audio) return 'audio';
  const plugin = textOf(value.metadata?.pluginData?.pluginName);
  return plugin === MESH_PLUGIN ? meshPluginOf(value.metadata?.pluginData?.content) : plugin;
}

/**
 * `plugin` is the value's own, or else the first that its tag had. Media in the result are views, not copies. Meshes,
 * and the size of what is not drawn, need `encoded`: the value's own bytes.
 */
export function decodeValue(
  value: ValueMessage,
  plugin: string,
  encoded = (): Uint8Array => new Uint8Array(0),
): SummaryData {
  if (value.simpleValue != null) return { kind: 'scalar', value: value.simpleValue };
  if (value.histo) return decodeLegacyHistogram(value.histo);
  if (value.image) return decodeLegacyImage(value.image);
  if (value.audio) return decodeLegacyAudio(value.audio);
  const decodeTensor = TENSOR_DECODERS.get(plainPluginOf(plugin));
  if (!decodeTensor && plugin !== 'hparams') return { kind: 'other', what: plugin, bytes: encoded().length };
  const unreadable = (): SummaryData => ({ kind: 'other', what: inUnknownForm(plugin), bytes: encoded().length });
  try {
    if (!decodeTensor) return decodeHparams(value.metadata?.pluginData?.content) ?? unreadable();
    return (value.tensor && decodeTensor(value.tensor, plugin, encoded)) ?? unreadable();
  } catch {
    return unreadable();
  }
}

export const inUnknownForm = (plugin: string): string => `${plainPluginOf(plugin)} in an unknown form`;
