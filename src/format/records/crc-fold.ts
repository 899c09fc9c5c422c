// Makes the CRC32C of a long payload cheaper, by first shrinking the payload to about 1.7 kB that have the same
// checksum.

/**
 * x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the CRC32C polynomial, and so is its 64th power, in which each
 * term is a whole 64-bit word. Dividing a message by that takes five XORs a word and no table, and leaves a short
 * remainder with the same checksum. On an image it is about four times as fast as tables alone.
 */
const SPAN = 209;
const LAGS = [SPAN - 144, SPAN - 54, SPAN - 39, SPAN - 14, SPAN];
const BLOCK_WORDS = 2048;

/** Below this, the remainder is too large a part of the message for the division to pay. */
export const MIN_FOLDED_BYTES = 3 * 8 * SPAN;

/** The last SPAN words of the quotient, then the block at hand. */
const WORDS = new BigInt64Array(SPAN + BLOCK_WORDS);
const BYTES = new Uint8Array(WORDS.buffer);

/**
 * A short message whose CRC from a state of 0 is that of `message` from a state of all ones. Valid until the next call.
 */
export function fold(message: Uint8Array): DataView {
  const quotientWords = (message.length >>> 3) - SPAN;
  BYTES.fill(0, 0, 8 * SPAN);
  for (let done = 0; done < quotientWords; done += BLOCK_WORDS) {
    const count = Math.min(BLOCK_WORDS, quotientWords - done);
    BYTES.set(message.subarray(8 * done, 8 * (done + count)), 8 * SPAN);
    if (done === 0) for (let at = 8 * SPAN; at < 8 * SPAN + 4; at++) BYTES[at] ^= 0xff;
    divide(SPAN + count);
    WORDS.copyWithin(0, count, count + SPAN);
  }
  const rest = message.subarray(8 * quotientWords);
  BYTES.set(rest, 8 * SPAN);
  for (const lag of LAGS) for (let at = SPAN; at < SPAN + lag; at++) WORDS[at] ^= WORDS[at - lag];
  return new DataView(WORDS.buffer, 8 * SPAN, rest.length);
}

/** The lags are written out, so that they are constants to the compiler. */
function divide(end: number): void {
  const words = WORDS;
  for (let at = SPAN; at < end; at++) {
    words[at] ^= words[at - 65] ^ words[at - 155] ^ words[at - 170] ^ words[at - 195] ^ words[at - 209];
  }
}
