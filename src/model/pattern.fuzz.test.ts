import { deepStrictEqual, ok } from 'node:assert';
import fc from 'fast-check';
import { it } from 'vitest';
import { compilePattern, escapePattern } from './pattern';

const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces) });
const anyText = fc.oneof(
  textOf(
    ...'a B / . * + ? | ( ) [ ] ^ $ - \\ \\Z \\Q \\d \\pL {2} {9,999} (?i) (?P<n> (?= é 😀 \ud800'.split(' '),
    '\n',
  ),
  fc.string({ unit: 'binary' }),
);

it('compiles any pattern and runs it on any text, or says where it is wrong', () => {
  fc.assert(
    fc.property(anyText, anyText, fc.boolean(), (source, text, ignoreCase) => {
      const { pattern, problem } = compilePattern(source, { ignoreCase });
      if (problem) return ok(problem.message && problem.position >= 0 && problem.position <= source.length);
      ok(pattern.test(text) || !pattern.testStart(text));
      deepStrictEqual(pattern.captures(text) !== undefined, pattern.test(text));
    }),
  );
});

it('agrees with JavaScript on the syntax that both have', () => {
  const atom = fc.constantFrom('a', 'b', 'B', '/', '.', '\\d', '[ab]', '[^/]', '(a|b/)', '(?:1|)');
  const term = fc.tuple(atom, fc.constantFrom('', '', '', '*', '+', '?', '{2}')).map((parts) => parts.join(''));
  const anyPattern = fc.string({
    unit: fc.oneof({ arbitrary: term, weight: 6 }, fc.constantFrom('^', '$', '|')),
    maxLength: 5,
  });
  fc.assert(
    fc.property(anyPattern, textOf('a', 'b', 'B', '/', '1'), fc.boolean(), (source, text, ignoreCase) => {
      const { pattern } = compilePattern(source, { ignoreCase });
      const native = (flags) => new RegExp(source, flags + (ignoreCase ? 'i' : '')).test(text);
      deepStrictEqual([pattern.test(text), pattern.testStart(text)], [native(''), native('y')]);
    }),
  );
});

it('matches any tag by its escaped name', () => {
  fc.assert(fc.property(anyText, (tag) => compilePattern(`^${escapePattern(tag)}$`).pattern.test(tag)));
});
