import { encode } from 'fast-png';

/** `pixels` holds rows from the top, with 1 to 4 bytes a pixel. Level 0 stores them uncompressed. */
export function encodePng(width: number, height: number, pixels: Uint8Array, level: 0 | 4 = 4): Uint8Array {
  return encode({ width, height, data: pixels, channels: pixels.length / (width * height) }, { zlib: { level } });
}
