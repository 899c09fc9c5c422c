// The one way in to the generated messages, so that the runtime is configured first.
import './protobuf-runtime';

export * from '../generated/messages.js';
