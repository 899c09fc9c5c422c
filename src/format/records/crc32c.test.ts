import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesOf, viewOf } from '../bytes';
import { MIN_FOLDED_BYTES } from './crc-fold';
import { maskedCrc } from './crc32c';

function bitwise(bytes) {
  let crc = 0xffffffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1;
  }
  crc = ~crc >>> 0;
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

it.each([
  [new Uint8Array(0), 0xa282ead8],
  [bytesOf('123456789'), 0xc78ab0e5],
  [new Uint8Array(32).fill(0xff), 0xf909b029],
  [Uint8Array.from({ length: 32 }, (_, index) => index), 0x951f7892],
  [new Uint8Array(8), 0x07980329],
])('gives the known checksum of input %#', (bytes, masked) => {
  expect(maskedCrc(viewOf(bytes), 0, bytes.length) >>> 0).toBe(masked);
});

it('equals a bitwise CRC at any offset and length', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.nat(9), (bytes, skipped) => {
      const start = Math.min(skipped, bytes.length);
      expect(maskedCrc(viewOf(bytes), start, bytes.length) >>> 0).toBe(bitwise(bytes.subarray(start)));
    }),
  );
});

it('equals a bitwise CRC on long messages, around every edge of the folding', () => {
  const bytes = Uint8Array.from({ length: 60_000 }, (_, index) => Math.imul(index, index ^ 0x9e3779b1) >>> 13);
  const edge = fc.constantFrom(MIN_FOLDED_BYTES, 8 * (209 + 2048), 8 * (209 + 2 * 2048), 50_001);
  fc.assert(
    fc.property(edge, fc.integer({ min: -17, max: 17 }), fc.nat(9), (length, more, start) => {
      const message = bytes.subarray(3, 3 + start + length + more);
      expect(maskedCrc(viewOf(message), start, message.length) >>> 0).toBe(bitwise(message.subarray(start)));
    }),
  );
});
