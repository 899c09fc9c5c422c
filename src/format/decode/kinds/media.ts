import { textOf } from '../../bytes';
import type { Audio, Image } from '../proto';
import type { SummaryData } from '../summary';
import { shapeOf, stringsOf, type TensorMessage } from '../tensor';

export function decodeLegacyImage({ width, height, encodedImageString }: Image.$Properties): SummaryData {
  const file = encodedImageString?.length ? encodedImageString : new Uint8Array(0);
  return { kind: 'image', width: width ?? 0, height: height ?? 0, files: [file] };
}

/** The strings are the width, the height, and then the batch. */
export function decodeImageTensor(tensor: TensorMessage): SummaryData | undefined {
  const strings = stringsOf(tensor);
  if (!strings || strings.length < 2) return undefined;
  const [width, height] = strings.slice(0, 2).map((digits) => Number(textOf(digits)) || 0);
  return { kind: 'image', width, height, files: strings.slice(2) };
}

export function decodeLegacyAudio({ encodedAudioString }: Audio.$Properties): SummaryData {
  return { kind: 'audio', files: [encodedAudioString?.length ? encodedAudioString : new Uint8Array(0)], labels: [''] };
}

/** Each row is a clip and its label. */
export function decodeAudioTensor(tensor: TensorMessage): SummaryData | undefined {
  const strings = stringsOf(tensor);
  if (!strings) return undefined;
  if (shapeOf(tensor)[1] !== 2) return { kind: 'audio', files: strings, labels: strings.map(() => '') };
  const files = strings.filter((_, index) => index % 2 === 0);
  return { kind: 'audio', files, labels: files.map((_, row) => textOf(strings[2 * row + 1])) };
}
