import { viewOf } from '../bytes';
import { mediaTypeOf } from './media-type';

export interface ImageSize {
  width: number;
  height: number;
}

const SIZE_READERS: Partial<Record<string, (view: DataView) => ImageSize | undefined>> = {
  png: (view) => ({ width: view.getUint32(16), height: view.getUint32(20) }),
  gif: (view) => ({ width: view.getUint16(6, true), height: view.getUint16(8, true) }),
  jpg: jpegSize,
};

/** From the header of a PNG, GIF or JPEG file. Undefined for anything else, and for a header that is cut short. */
export function imageSizeOf(file: Uint8Array): ImageSize | undefined {
  try {
    return SIZE_READERS[mediaTypeOf(file).extension]?.(viewOf(file));
  } catch {
    return undefined;
  }
}

/** The segments from C0 to CF start a frame, except for three that hold tables. */
function jpegSize(view: DataView): ImageSize | undefined {
  for (let at = 2; view.getUint8(at) === 0xff;) {
    const marker = view.getUint8(at + 1);
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      return { width: view.getUint16(at + 7), height: view.getUint16(at + 5) };
    }
    at += marker === 0xff ? 1 : 2 + view.getUint16(at + 2);
  }
  return undefined;
}
