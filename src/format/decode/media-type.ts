/** Leading bytes as hex, where `.` stands for any digit. A log's own word for the type is often wrong or absent. */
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
