import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Unit } from '../../analysis/format-number';
import { yScaleOf } from '../panels/scalars/scalar-scene';
import { ticksOn } from './ticks';

const labelsOn = (min, max, isLog = false, unit?: Unit) =>
  ticksOn({ range: [min, max], isLog }, 5, unit).map(({ label }) => label);

it('labels round values shortly', () => {
  expect(labelsOn(0, 2400)).toEqual(['0', '500', '1000', '1500', '2000']);
  expect(labelsOn(0, 2.4e6)).toEqual(['0', '500k', '1M', '1.5M', '2M']);
  expect(labelsOn(0, 4.5e-5)).toEqual(['0', '1e-5', '2e-5', '3e-5', '4e-5']);
  expect(labelsOn(0, 2, false, 'count')).toEqual(['0', '1', '2']);
  expect(labelsOn(0, 7200, false, 'duration')).toEqual(['0 min', '30 min', '60 min', '90 min', '120 min']);
});

it('keeps clock ticks on round local times where summer time ends', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  onTestFinished(() => void vi.unstubAllEnvs());
  const between = (from: string, to: string) =>
    labelsOn(Date.parse(from) / 1000, Date.parse(to) / 1000, false, 'clock');
  expect(between('2024-10-25T12:00', '2024-10-29T12:00')).toEqual(['Oct 26', 'Oct 27', 'Oct 28', 'Oct 29']);
  expect(between('2024-10-26T17:00', '2024-10-27T13:00')).toEqual(['18:00', 'Oct 27', '06:00', '12:00']);
  expect(between('2024-10-26T17:00:10', '2024-10-26T17:01:05')).toEqual([
    '17:00:15',
    '17:00:30',
    '17:00:45',
    '17:01:00',
  ]);
  expect(between('2024-10-26T17:00:10.1', '2024-10-26T17:00:11.6')).toEqual(['00:10.500', '00:11.000', '00:11.500']);
});

it('tells 1,000,000.1 from 1,000,000.4', () => {
  expect(labelsOn(1_000_000.05, 1_000_000.45)).toEqual(['1000000.1', '1000000.2', '1000000.3', '1000000.4']);
});

it('spaces powers of ten evenly on a log axis below 1', () => {
  const ticks = ticksOn({ range: [1e-4, 1], isLog: true }, 5);
  expect(ticks.map(({ label }) => Number(label))).toEqual([1e-4, 1e-3, 0.01, 0.1, 1]);
  ticks.forEach(({ at }, index) => expect(at).toBeCloseTo(index / 4));
});

it('gives any range of 32-bit values at least two labels, all different and in order', () => {
  const value = fc.float({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(value, value, fc.boolean(), (a, b, isLog) => {
      const [min, max] = (isLog ? [Math.abs(a) || 1e-38, Math.abs(b) || 3e38] : [a, b]).sort((x, y) => x - y);
      const scale = yScaleOf([min, max], isLog);
      const ticks = ticksOn(scale, 5);
      expect(scale.range[0] <= min && scale.range[1] >= max).toBe(true);
      expect(ticks.length).toBeGreaterThanOrEqual(2);
      expect(new Set(ticks.map(({ label }) => label)).size).toBe(ticks.length);
      expect(ticks).toEqual(ticks.toSorted((x, y) => x.at - y.at));
    }),
  );
});

it('keeps a typed end of the y range, even beyond all data', () => {
  expect(yScaleOf([1, 2], false, 0, 10).range).toEqual([0, 10]);
  expect(yScaleOf([1, 2], false, 10, 0).range).toEqual([0, 10]);
  expect(yScaleOf([1, 2], false, 50).range).toEqual([50, 55]);
  expect(yScaleOf([1, 100], true, 0).range[0]).toBeGreaterThan(0);
});
