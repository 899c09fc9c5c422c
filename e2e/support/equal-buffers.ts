import { expect } from 'vitest';

// Left to itself, `toEqual` walks a buffer as an object, which takes a second for a few hundred kilobytes.
expect.addEqualityTesters([(a, b) => (Buffer.isBuffer(a) && Buffer.isBuffer(b) ? a.equals(b) : undefined)]);
