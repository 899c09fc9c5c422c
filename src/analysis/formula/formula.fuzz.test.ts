import fc from 'fast-check';
import { expect, it } from 'vitest';
import { completeAt, quoteTag } from './completion';
import { evaluateFormula } from './evaluate';
import { parseFormula } from './parse';

const piece = fc.constantFrom(...'a b 1 e . / - + ^ * ( ) , " \\ min( diff( cumsum( é 😀'.split(' '), ' ', '\n');
const anyText = fc.oneof(fc.string({ unit: piece }), fc.string({ unit: 'binary' }));
const steps = fc.array(fc.nat(12)).map((list) => list.sort((a, b) => a - b));
const curveOn = (x) => ({ x: Float64Array.from(x), y: Float64Array.from(x, (_, index) => index) });

it('evaluates any text, or says where it is wrong', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const { formula, problem } = parseFormula(text, (tag) => tag.length === 1);
      if (problem) return problem.position >= 0 && problem.position <= text.length;
      const { x, y } = evaluateFormula(formula, () => curveOn([1, 2, 3]));
      return x.length === y.length;
    }),
  );
});

it('reads back any quoted tag', () => {
  fc.assert(
    fc.property(anyText, (tag) => {
      expect(parseFormula(`${quoteTag(tag)}-1`).formula.tags).toEqual([tag]);
    }),
  );
});

it('completes a range around the caret', () => {
  fc.assert(
    fc.property(anyText, fc.nat(), (text, at) => {
      const caret = at % (text.length + 1);
      const { from, to } = completeAt(text, caret, ['a', 'a/b', 'b e']);
      return from >= 0 && from <= caret && caret <= to && to <= text.length;
    }),
  );
});

it('pairs the nth point of a step with the nth point of the same step', () => {
  fc.assert(
    fc.property(steps, steps, (a, b) => {
      const expected = a.flatMap((step, i) => {
        const j = b.indexOf(step) + i - a.indexOf(step);
        return b.includes(step) && b[j] === step ? [[step, i * 100 + j]] : [];
      });
      const { x, y } = evaluateFormula(parseFormula('a * 100 + b').formula, ({ tag }) => curveOn(tag === 'a' ? a : b));
      expect([...x].map((step, index) => [step, y[index]])).toEqual(expected);
    }),
  );
});
