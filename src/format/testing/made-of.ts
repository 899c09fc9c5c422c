import fc from 'fast-check';

/** Texts that are mostly of a format's own tokens, since random characters never get past a parser's first check. */
export const madeOf = (...tokens: string[]): fc.Arbitrary<string> =>
  fc
    .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...tokens) }, fc.string({ unit: 'binary' })), {
      maxLength: 20,
    })
    .map((parts) => parts.join(''));
