import { fold, MIN_FOLDED_BYTES } from './crc-fold';

// The checksum of records. Neither Node nor browsers have CRC32C built in, and every record of a log needs it, so it is
// computed here on a `DataView`, without a slice or a copy for each.

const POLYNOMIAL = 0x82f63b78;
const MASK_DELTA = 0xa282ead8;

/** Slicing-by-8: row k holds the effect of a byte that k more bytes follow. */
const TABLE = new Int32Array(8 * 256);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ POLYNOMIAL : crc >>> 1;
  TABLE[byte] = crc;
}
for (let i = 256; i < TABLE.length; i++) TABLE[i] = (TABLE[i - 256] >>> 8) ^ TABLE[TABLE[i - 256] & 0xff];

/** The masked CRC32C of `view[start, end)`, signed so that it compares with `getInt32`. */
export function maskedCrc(view: DataView, start: number, end: number): number {
  const crc = ~(end - start < MIN_FOLDED_BYTES ? advance(-1, view, start, end) : foldedState(view, start, end));
  return (((crc >>> 15) | (crc << 17)) + (MASK_DELTA | 0)) | 0;
}

function foldedState(view: DataView, start: number, end: number): number {
  const remainder = fold(new Uint8Array(view.buffer, view.byteOffset + start, end - start));
  return advance(0, remainder, 0, remainder.byteLength);
}

function advance(crc: number, view: DataView, start: number, end: number): number {
  const table = TABLE;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ view.getInt32(at, true);
    const high = view.getInt32(at + 4, true);
    crc =
      table[768 + (high & 0xff)] ^
      table[512 + ((high >>> 8) & 0xff)] ^
      table[256 + ((high >>> 16) & 0xff)] ^
      table[high >>> 24] ^
      table[1792 + (low & 0xff)] ^
      table[1536 + ((low >>> 8) & 0xff)] ^
      table[1280 + ((low >>> 16) & 0xff)] ^
      table[1024 + (low >>> 24)];
  }
  if (at + 4 <= end) {
    const word = crc ^ view.getInt32(at, true);
    crc =
      table[768 + (word & 0xff)] ^
      table[512 + ((word >>> 8) & 0xff)] ^
      table[256 + ((word >>> 16) & 0xff)] ^
      table[word >>> 24];
    at += 4;
  }
  for (; at < end; at++) crc = table[(crc ^ view.getUint8(at)) & 0xff] ^ (crc >>> 8);
  return crc;
}
