import { zlibSync } from 'fflate';
import { bytesOf, joinBytes, viewOf } from '../bytes';

const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);
/** For 1 to 4 channels: grey, grey with alpha, RGB, RGBA. */
const COLOUR_TYPES = [0, 4, 2, 6];

/** PNG has the CRC of zip, not that of records. */
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** `pixels` holds rows from the top, with 1 to 4 bytes a pixel. Level 0 stores them uncompressed. */
export function encodePng(width: number, height: number, pixels: Uint8Array, level: 0 | 4 = 4): Uint8Array {
  const rowBytes = pixels.length / height;
  const header = new Uint8Array(13);
  viewOf(header).setUint32(0, width);
  viewOf(header).setUint32(4, height);
  header.set([8, COLOUR_TYPES[rowBytes / width - 1]], 8);
  // Each row begins with its filter, and 0 is none.
  const rows = new Uint8Array(height * (rowBytes + 1));
  for (let y = 0; y < height; y++) rows.set(pixels.subarray(y * rowBytes, (y + 1) * rowBytes), y * (rowBytes + 1) + 1);
  const data = zlibSync(rows, { level });
  return joinBytes([SIGNATURE, chunk('IHDR', header), chunk('IDAT', data), chunk('IEND', new Uint8Array(0))]);
}

function chunk(type: string, data: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(data.length + 12);
  bytes.set(bytesOf(type), 4);
  bytes.set(data, 8);
  let crc = -1;
  for (let at = 4; at < bytes.length - 4; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  viewOf(bytes).setUint32(0, data.length);
  viewOf(bytes).setInt32(bytes.length - 4, ~crc);
  return bytes;
}
