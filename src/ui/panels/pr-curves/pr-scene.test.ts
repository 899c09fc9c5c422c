import { expect, it } from 'vitest';
import { columnAt, drawnColumns, thresholdOf } from './pr-scene';

const none = [0, 0, 0, 0];
const curve = {
  ...{ truePositives: [4, 2, 0, 0], falsePositives: [4, 1, 1, 0], trueNegatives: none, falseNegatives: none },
  ...{ precision: [0.5, 0.67, 0, 0], recall: [1, 0.5, 0, 0] },
};

it('drops the last thresholds where nothing is predicted, and keeps a true precision of 0', () => {
  expect(drawnColumns(curve)).toEqual([0, 1, 2]);
});

it('draws a curve that was logged without counts', () => {
  expect(drawnColumns({ ...curve, truePositives: none, falsePositives: none })).toEqual([0, 1]);
});

it('leaves out a column that is not a number', () => {
  expect(drawnColumns({ ...curve, precision: [0.5, NaN, 0, 0] })).toEqual([0, 2]);
});

it('spreads the thresholds from 0 to 1', () => {
  expect([thresholdOf(curve, 3), columnAt(curve, 0.3), thresholdOf({ ...curve, precision: [1] }, 0)]).toEqual([
    1, 1, 0,
  ]);
});
