/** Most file systems allow 255 bytes. This leaves room for a step, a counter and an extension. */
const MAX_BYTES = 180;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** One path segment that is legal everywhere, and is neither hidden nor an option. Two texts may give the same one. */
export function safeFileName(text: string): string {
  const plain = text.normalize('NFC').replace(/[^\p{L}\p{M}\p{N}._=+-]+/gu, '_');
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(MAX_BYTES));
  const name = plain.slice(0, read).replace(/^[._=+-]+|[._]+$/g, '') || 'unnamed';
  return WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}

/** Gives safe names that differ from each other, even on a file system that ignores case. */
export function distinctNamer(): (text: string) => string {
  const copies = new Map<string, number>();
  return (text) => {
    const name = safeFileName(text);
    const key = name.toUpperCase().toLowerCase();
    const copy = (copies.get(key) ?? 0) + 1;
    copies.set(key, copy);
    // No safe name holds a tilde.
    return copy === 1 ? name : `${name}~${copy}`;
  };
}
