import { expect, it } from 'vitest';
import { layOutTitle } from './figure-title';

it('fits a long title to a column, and leaves a short one large', () => {
  expect(layOutTitle('val/loss', 312)).toEqual({ lines: ['val/loss'], fontSize: 15 });
  expect(layOutTitle('Validation loss of the wide model against the baseline, over three seeds', 312)).toEqual({
    lines: ['Validation loss of the wide model against', 'the baseline, over three seeds'],
    fontSize: 12,
  });
  expect(layOutTitle('x'.repeat(500), 312).lines.join('|')).toMatch(/^x+\|x+\|x+…$/);
});
