// Protobuf by hand, for the forms that the format allows and protobufjs never writes.

export function varint(value: number | bigint, paddedTo = 1): number[] {
  const bytes: number[] = [];
  for (let rest = BigInt.asUintN(64, BigInt(value)); rest > 0n || bytes.length < paddedTo; rest >>= 7n) {
    bytes.push(Number(rest & 0x7fn) | 0x80);
  }
  bytes[bytes.length - 1] &= 0x7f;
  return bytes;
}

export const float = (value: number): number[] => [...new Uint8Array(Float32Array.of(value).buffer)];
export const double = (value: number): number[] => [...new Uint8Array(Float64Array.of(value).buffer)];
export const text = (value: string): number[] => [...new TextEncoder().encode(value)];

export const intField = (field: number, value: number | bigint, paddedTo = 1): number[] => [
  ...varint(field * 8),
  ...varint(value, paddedTo),
];
export const doubleField = (field: number, value: number): number[] => [...varint(field * 8 + 1), ...double(value)];
export const floatField = (field: number, value: number): number[] => [...varint(field * 8 + 5), ...float(value)];

export function nested(field: number, ...parts: number[][]): number[] {
  const content = parts.flat();
  return [...varint(field * 8 + 2), ...varint(content.length), ...content];
}
