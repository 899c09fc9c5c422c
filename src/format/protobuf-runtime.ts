import protobuf from 'protobufjs/minimal.js';

// Without Long, 64-bit fields decode as numbers. This must run before the generated module takes its defaults.
(protobuf.util as { Long: unknown }).Long = null;
protobuf.configure();

export const { Reader, Writer } = protobuf;
export type Reader = protobuf.Reader;
