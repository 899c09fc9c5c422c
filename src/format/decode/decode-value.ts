import { textOf } from '../bytes';
import { decodeHistogramTensor, decodeLegacyHistogram } from './kinds/histogram';
import { decodeHparams } from './kinds/hparams';
import { decodeLayoutTensor } from './kinds/layout';
import { decodeAudioTensor, decodeImageTensor, decodeLegacyAudio, decodeLegacyImage } from './kinds/media';
import { decodePrCurveTensor, decodeScalarTensor, decodeTextTensor } from './kinds/plain-tensors';
import { Event, type SummaryValue } from './proto';
import { readerOf } from './protobuf-runtime';
import type { SummaryData } from './summary';
import type { TensorMessage } from './tensor';

export type ValueMessage = SummaryValue.$Properties;

export const SCALARS_PLUGIN = 'scalars';

/** By plugin name. A decoder returns undefined, or throws, for a tensor that does not have its kind's form. */
const TENSOR_DECODERS = new Map<string, (tensor: TensorMessage) => SummaryData | undefined>([
  [SCALARS_PLUGIN, decodeScalarTensor],
  ['histograms', decodeHistogramTensor],
  ['images', decodeImageTensor],
  ['audio', decodeAudioTensor],
  ['text', decodeTextTensor],
  ['pr_curves', decodePrCurveTensor],
  ['custom_scalars', decodeLayoutTensor],
]);

/** Undefined if the payload is not an event. Every `bytes` field of the result is a view into `payload`. */
export function decodeEvent(payload: Uint8Array): Event | undefined {
  try {
    return Event.decode(readerOf(payload));
  } catch {
    return undefined;
  }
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
  return textOf(value.metadata?.pluginData?.pluginName);
}

/** `plugin` is the value's own, or else the first that its tag had. Media in the result are views, not copies. */
export function decodeValue(value: ValueMessage, plugin: string): SummaryData {
  if (value.simpleValue != null) return { kind: 'scalar', value: value.simpleValue };
  if (value.histo) return decodeLegacyHistogram(value.histo);
  if (value.image) return decodeLegacyImage(value.image);
  if (value.audio) return decodeLegacyAudio(value.audio);
  const decodeTensor = TENSOR_DECODERS.get(plugin);
  if (!decodeTensor && plugin !== 'hparams') return { kind: 'other', what: plugin };
  const unreadable: SummaryData = { kind: 'other', what: `${plugin} in an unknown form` };
  try {
    if (!decodeTensor) return decodeHparams(value.metadata?.pluginData?.content) ?? unreadable;
    return (value.tensor && decodeTensor(value.tensor)) ?? unreadable;
  } catch {
    return unreadable;
  }
}
