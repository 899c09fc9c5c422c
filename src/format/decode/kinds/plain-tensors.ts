import { textOf } from '../../bytes';
import type { SummaryData } from '../summary';
import { elementCount, numbersOf, shapeOf, stringsOf, type TensorMessage } from '../tensor';

export function decodeScalarTensor(tensor: TensorMessage): SummaryData | undefined {
  const numbers = elementCount(tensor) === 1 ? numbersOf(tensor) : undefined;
  return numbers && { kind: 'scalar', value: numbers[0] };
}

export function decodeTextTensor(tensor: TensorMessage): SummaryData | undefined {
  const cells = stringsOf(tensor)?.map(textOf) ?? numbersOf(tensor)?.map(String);
  if (!cells) return undefined;
  // A shape that the cells do not fill is not trusted, so `shape` always describes `cells`.
  const shape = elementCount(tensor) === cells.length ? shapeOf(tensor) : [cells.length];
  return { kind: 'text', shape, cells };
}

/** A row each for the four counts, the precision and the recall, with a column for each threshold. */
const PR_CURVE_ROWS = 6;

export function decodePrCurveTensor(tensor: TensorMessage): SummaryData | undefined {
  const numbers = numbersOf(tensor);
  if (!numbers || numbers.length % PR_CURVE_ROWS !== 0) return undefined;
  const thresholds = numbers.length / PR_CURVE_ROWS;
  const row = (index: number): number[] => numbers.slice(index * thresholds, (index + 1) * thresholds);
  const curve = {
    truePositives: row(0),
    falsePositives: row(1),
    trueNegatives: row(2),
    falseNegatives: row(3),
    precision: row(4),
    recall: row(5),
  };
  return { kind: 'pr_curve', curve };
}
