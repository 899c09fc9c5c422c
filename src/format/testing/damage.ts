import fc from 'fast-check';
import { joinBytes, viewOf } from '../bytes';
import { maskedCrc } from '../records/crc32c';
import { HEADER_BYTES } from '../records/records';

/** A header whose own checksum holds, whatever length it claims. */
export function falseHeader(length: number): Uint8Array {
  const header = new Uint8Array(HEADER_BYTES);
  const view = viewOf(header);
  view.setBigUint64(0, BigInt(length), true);
  view.setInt32(8, maskedCrc(view, 0, 8), true);
  return header;
}

export interface Damage {
  /** As a share of the file's length. */
  place: number;
  /** How many bytes go, and what comes in their place. `flip` inverts that bit of the byte instead. */
  removed: number;
  inserted: Uint8Array;
  flip?: number;
}

const nothing = fc.constant(new Uint8Array(0));
const foreign = fc.oneof(
  fc.uint8Array({ maxLength: 40 }),
  fc.nat(100).map((length) => new Uint8Array(length)),
  fc.oneof(fc.nat(400), fc.constantFrom(2 ** 20, 2 ** 29, 2 ** 29 + 1, 2 ** 31, 2 ** 32, 2 ** 50)).map(falseHeader),
);
const place = fc.noBias(fc.nat(9999)).map((share) => share / 10_000);

export const anyDamage: fc.Arbitrary<Damage> = fc.oneof(
  fc.record({ place, removed: fc.constant(0), inserted: nothing, flip: fc.nat(7) }),
  fc.record({ place, removed: fc.nat(60), inserted: fc.oneof(nothing, foreign) }),
  fc.record({ place, removed: fc.constant(0), inserted: foreign }),
);

export function damaged(file: Uint8Array, damages: readonly Damage[]): Uint8Array {
  return damages.reduce((bytes, { place, removed, inserted, flip }) => {
    const at = Math.floor(place * bytes.length);
    if (flip !== undefined) return bytes.map((byte, index) => (index === at ? byte ^ (1 << flip) : byte));
    return joinBytes([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
  }, file);
}
