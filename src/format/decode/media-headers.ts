import { viewOf } from '../bytes';

// What the first bytes of an encoded image or clip say of it: its type, and an image's size. The `image-size` package
// needs Node 22, and knows no audio.

/** Leading bytes as hex, where `.` stands for any digit. The type that a log declares is often wrong or absent. */
const SIGNATURES: [hex: RegExp, mimeType: string, extension: string][] = [
  [/^89504e47/, 'image/png', 'png'],
  [/^47494638/, 'image/gif', 'gif'],
  [/^ffd8ff/, 'image/jpeg', 'jpg'],
  [/^52494646.{8}57454250/, 'image/webp', 'webp'],
  [/^424d/, 'image/bmp', 'bmp'],
  [/^52494646.{8}57415645/, 'audio/wav', 'wav'],
  [/^4f676753/, 'audio/ogg', 'ogg'],
  [/^664c6143/, 'audio/flac', 'flac'],
  [/^(494433|fff[23b])/, 'audio/mpeg', 'mp3'],
];

export function mediaTypeOf(bytes: Uint8Array): { mimeType: string; extension: string } {
  const hex = Array.from(bytes.subarray(0, 12), (byte) => byte.toString(16).padStart(2, '0')).join('');
  const [, mimeType, extension] = SIGNATURES.find(([signature]) => signature.test(hex)) ?? [];
  return { mimeType: mimeType ?? 'application/octet-stream', extension: extension ?? 'bin' };
}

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
