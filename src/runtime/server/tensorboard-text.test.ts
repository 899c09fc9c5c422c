import { expect, it } from 'vitest';
import { descriptionAsHtml, pythonFloat } from './tensorboard-text';

it('spells numbers as Python does', () => {
  expect([1, -0, 0.1, 0.0001, 0.00001, 1.5e-100, 1e15, 1e16, NaN, -Infinity].map(pythonFloat).join(' ')).toBe(
    '1.0 -0.0 0.1 0.0001 1e-05 1.5e-100 1000000000000000.0 1e+16 nan -inf',
  );
});

it('gives a description as HTML, with nothing in it that runs', () => {
  expect(descriptionAsHtml('The **mean** loss, [see](https://example.org)')).toBe(
    '<p>The <strong>mean</strong> loss, <a href="https://example.org">see</a></p>',
  );
  for (const text of ['<script>x()</script>', 'a <script><img src=x onerror=y></script>', '[a](javascript:x())'])
    expect(descriptionAsHtml(text).replace(/<\/?p>/g, '')).not.toContain('<');
});
