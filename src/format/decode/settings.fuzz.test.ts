import fc from 'fast-check';
import { expect, it } from 'vitest';
import { madeOf } from '../testing/made-of';
import { settingsInText } from './settings';

const valuesIn = (text: string): unknown => settingsInText('config', { shape: [], cells: [text] })?.values;

it('reads the same settings from JSON, a table and lines', () => {
  const word = fc.stringMatching(/^k[a-z_]{0,8}$/);
  const value = fc.oneof(word, fc.boolean(), fc.integer(), fc.double({ min: 1e-9, max: 1e30, noNaN: true }));
  fc.assert(
    fc.property(fc.dictionary(word, value, { minKeys: 2 }), fc.constantFrom('\n', '\r\n', '  \n'), (settings, end) => {
      const entries = Object.entries(settings);
      const texts = [
        `\`\`\`json${end}${JSON.stringify(settings)}${end}\`\`\``,
        ['|name|value|', '|-|-|', ...entries.map((entry) => `| ${entry.join(' | ')} |`)].join(end),
        entries.map((entry) => entry.join(': ')).join(end),
      ];
      expect(texts.map(valuesIn)).toEqual(texts.map(() => entries));
    }),
  );
});

it('makes plain values of any text, or none', () => {
  const text = madeOf(
    '{',
    '}',
    '"a":',
    '[',
    ']',
    '|',
    '|-|-|',
    '\n',
    'a: ',
    '=',
    '1e999',
    'null',
    '```',
    '<pre>',
    '**',
  );
  const cells = fc.oneof(fc.array(text, { maxLength: 4 }), fc.tuple(fc.json()));
  fc.assert(
    fc.property(fc.constantFrom('config', 'lr', 'a/args'), fc.array(fc.nat(2)), cells, (tag, shape, cells) => {
      for (const [, value] of settingsInText(tag, { shape, cells })?.values ?? [])
        expect(typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)).toBe(true);
    }),
  );
});
