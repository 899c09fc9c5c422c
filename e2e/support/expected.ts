import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

const keyOf = ({ dir, tag, kind }) => JSON.stringify([dir, tag, kind]);

/** Compares an inspection with a logdir's expected file: sums within a tolerance, and the rest exactly. */
export function expectInspection(actual, expectedPath) {
  const expected = JSON.parse(readFileSync(expectedPath, 'utf8'));
  expect(actual.unreadBytes).toEqual(expected.unreadBytes);
  expect(actual.series.map(keyOf).sort()).toEqual(expected.series.map(keyOf).sort());
  const byKey = new Map(actual.series.map((row) => [keyOf(row), row]));
  for (const row of expected.series) {
    const found = { ...byKey.get(keyOf(row)) };
    for (const field of ['sum', 'counts'].filter((name) => name in row)) {
      const scale = Math.max(Math.abs(row[field]), Math.abs(row.min ?? 0), Math.abs(row.max ?? 0));
      expect(Math.abs(found[field] - row[field]), `${keyOf(row)} ${field}`).toBeLessThanOrEqual(1e-9 * scale);
      found[field] = row[field];
    }
    expect(found).toEqual(row);
  }
}
