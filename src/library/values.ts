import { copyOf } from '../format/bytes';
import { imageSizeOf, mediaTypeOf } from '../format/decode/media-headers';
import type { SummaryData } from '../format/decode/summary';
import type { SummaryType, TaggedValue } from './types';

export const SUMMARY_TYPES: readonly SummaryType[] = [
  'scalar',
  'histogram',
  'image',
  'audio',
  'text',
  'pr_curve',
  'hparams',
];

/** The public form of a decoded value. It holds no view into the buffer that the value was read from. */
export function publicValues(tag: string, data: SummaryData): TaggedValue[] {
  switch (data.kind) {
    case 'scalar':
      return [{ tag, type: 'scalar', value: data.value }];
    case 'histogram': {
      const { low, innerEdges, high, counts } = data.histogram;
      const edges = new Float64Array(counts.length > 0 ? [low, ...innerEdges, high] : []);
      return [{ tag, type: 'histogram', value: { edges, counts: Float64Array.from(counts) } }];
    }
    case 'image':
      return data.files.map((file) => {
        const { width, height } = imageSizeOf(file) ?? data;
        return { tag, type: 'image', value: { ...mediaOf(file), width, height } };
      });
    case 'audio':
      return data.files.map((file, index) => ({
        tag,
        type: 'audio',
        value: { ...mediaOf(file), label: data.labels[index] },
      }));
    case 'text':
      return [{ tag, type: 'text', value: { shape: data.shape, cells: data.cells } }];
    case 'pr_curve':
      return [{ tag, type: 'pr_curve', value: data.curve }];
    case 'hparams':
      return data.record.type === 'start'
        ? [{ tag, type: 'hparams', value: Object.fromEntries(data.record.values) }]
        : [];
    case 'mesh':
    case 'graph':
    case 'layout':
    case 'other':
      return [];
  }
}

function mediaOf(file: Uint8Array): { bytes: Uint8Array; mimeType: string } {
  return { bytes: copyOf(file), mimeType: mediaTypeOf(file).mimeType };
}
