import { textOf } from '../../bytes';
import type { SummaryData } from '../summary';
import { elementCount, numbersOf, shapeOf, stringsOf, type TensorMessage } from '../tensor';

export function decodeTextTensor(tensor: TensorMessage): SummaryData | undefined {
  const cells = stringsOf(tensor)?.map(textOf) ?? numbersOf(tensor)?.map(String);
  // A shape that the cells do not fill is not trusted, so `shape` always describes `cells`.
  return (
    cells && { kind: 'text', shape: elementCount(tensor) === cells.length ? shapeOf(tensor) : [cells.length], cells }
  );
}
