import fc from 'fast-check';
import { expect, it } from 'vitest';
import { int64sOf } from './number-columns';

it('gives the integers that BigInt gives, and the greatest for a step that rounded up', () => {
  const steps = fc.array(fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1024n).map(Number)));
  fc.assert(fc.property(steps, (all) => void expect([...int64sOf(Float64Array.from(all))]).toEqual(all.map(BigInt))));
  expect([...int64sOf(Float64Array.of(2 ** 63, -(2 ** 63)))]).toEqual([2n ** 63n - 1n, -(2n ** 63n)]);
});
