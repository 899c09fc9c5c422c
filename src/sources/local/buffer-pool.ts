const BUFFER_BYTES = 2 ** 20;
const MOST_SPARE = 8;

/** Read buffers are reused across files: allocating one per chunk costs more than the read. */
const spare: ArrayBuffer[] = [];

export function takeBuffer(): ArrayBuffer {
  return spare.pop() ?? new ArrayBuffer(BUFFER_BYTES);
}

/** A buffer that a failed or cancelled read left detached has no length, and is dropped. */
export function returnBuffer(buffer: ArrayBuffer): void {
  if (buffer.byteLength === BUFFER_BYTES && spare.length < MOST_SPARE) spare.push(buffer);
}
