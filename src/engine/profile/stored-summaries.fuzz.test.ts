import fc from 'fast-check';
import { expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { traceText } from '../../format/testing/write-trace';
import { DamageError } from '../../segments/encoding';
import { openBytes } from '../../sources/open-bytes';
import { NEVER } from '../../sources/testing/logdirs';
import { readTrace } from './read-trace';
import { decodeStored, encodeStored } from './stored-summaries';

it('gives back what was stored, and refuses any damage', async () => {
  const location = { kind: 'blob', blob: new Blob([traceText({ gpu: 'cuda' }, 1)]) } as const;
  const { summary } = await readTrace({ location, wantsRows: false }, openBytes, () => {}, NEVER);
  const stored = [{ path: 'a', storedBytes: 1, samples: [], summary }];
  const bytes = joinBytes(encodeStored(stored));
  expect(decodeStored(bytes)).toEqual(stored);
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.nat(7), (at, bit) => {
      expect(() => decodeStored(bytes.subarray(0, at))).toThrow(DamageError);
      expect(() => decodeStored(bytes.with(at, bytes[at] ^ (1 << bit)))).toThrow(DamageError);
    }),
  );
});
