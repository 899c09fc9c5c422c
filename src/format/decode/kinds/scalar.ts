import type { SummaryData } from '../summary';
import { elementCount, numbersOf, type TensorMessage } from '../tensor';

export function decodeScalarTensor(tensor: TensorMessage): SummaryData | undefined {
  const numbers = elementCount(tensor) === 1 ? numbersOf(tensor) : undefined;
  return numbers && { kind: 'scalar', value: numbers[0] };
}
