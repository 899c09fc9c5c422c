import protobuf from 'protobufjs/minimal.js';
import { LIMITS } from '../limits';

// Without Long, 64-bit fields decode as numbers. This must run before the generated module takes its defaults.
(protobuf.util as { Long: unknown }).Long = null;
protobuf.configure();

export const { Reader, Writer } = protobuf;
export type Reader = protobuf.Reader;

/** A field of two bytes can decode into an object of a hundred, so a long message's fields are counted. */
class CountingReader extends Reader {
  private fields = 0;

  override tag(): number {
    if (++this.fields > LIMITS.recordFields) throw new RangeError('Too many fields');
    return super.tag();
  }
}

/** A reader that throws once the message has more fields than the limit. A short message cannot, and is not counted. */
export function readerOf(message: Uint8Array): Reader {
  return message.length > 2 * LIMITS.recordFields ? new CountingReader(message) : new Reader(message);
}
