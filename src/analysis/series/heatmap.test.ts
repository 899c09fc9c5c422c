import { describe, expect, it } from 'vitest';
import { medianOf } from './band';
import { poolHeatmap } from './heatmap';

function uniform(seed) {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

const NOISES = {
  even: (unit) => 1 + 0.2 * (unit() + unit() + unit() - 1.5),
  'skewed, as a wait is': (unit) => -Math.log(unit() * unit() * unit()),
  'heavy-tailed': (unit) => unit() ** -0.25,
};

/** Each cell's colour from -1 to 1, by row. */
function heatOf(ranks, steps, noise, factorAt = () => 1) {
  const unit = uniform(7);
  const x = Float64Array.from({ length: steps }, (_, step) => step);
  const rows = Array.from({ length: ranks }, (_, rank) => x.map((step) => noise(unit) * factorAt(rank, step)));
  const median = medianOf({ x, rows });
  const runs = rows.map((y) => ({ x, y, median, nonFiniteXs: new Float64Array() }));
  const axis = { range: [0, steps - 1], isLog: false, widthPx: 200 };
  const map = poolHeatmap(runs, axis, 64, { showsValues: false, isRatio: true });
  const shades = [...map.values].map((value) => Math.max(-1, Math.min(1, value / map.colorRange[1])));
  return Array.from({ length: map.rows }, (_, row) => shades.slice(200 * row, 200 * (row + 1)));
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

describe.each(Object.entries(NOISES))('with noise that is %s', (_, noise) => {
  it('512 healthy ranks look calm', () => {
    const shades = heatOf(512, 600, noise).flat();
    expect(Math.abs(mean(shades))).toBeLessThan(0.05);
    expect(mean(shades.map((shade) => Number(Math.abs(shade) > 0.3)))).toBeLessThan(0.04);
  });

  it('one slow rank among them is a stripe, and one spike a cell', () => {
    const rows = heatOf(512, 600, noise, (rank, step) => (rank === 301 ? 3 : rank === 9 && step === 450 ? 1e3 : 1));
    expect(mean(rows[37])).toBeGreaterThan(0.2);
    expect(Math.max(...rows.toSpliced(37, 1).map(mean))).toBeLessThan(0.05);
    expect(rows[1][150]).toBe(1);
  });

  it('a rank that is slow only now and then shows in a long log', () => {
    const rows = heatOf(8, 20_000, noise, (rank, step) => (rank === 3 && step % 100 === 50 ? 1e3 : 1));
    expect(mean(rows[3])).toBeGreaterThan(0.95);
  });
});
