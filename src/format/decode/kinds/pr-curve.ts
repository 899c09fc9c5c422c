import type { SummaryData } from '../summary';
import { numbersOf, type TensorMessage } from '../tensor';

const ROWS = 6;

export function decodePrCurveTensor(tensor: TensorMessage): SummaryData | undefined {
  const numbers = numbersOf(tensor);
  if (!numbers || numbers.length % ROWS !== 0) return undefined;
  const thresholds = numbers.length / ROWS;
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
