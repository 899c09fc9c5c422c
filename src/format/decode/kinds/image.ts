import { textOf } from '../../bytes';
import type { Image } from '../proto';
import type { SummaryData } from '../summary';
import { stringsOf, type TensorMessage } from '../tensor';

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
