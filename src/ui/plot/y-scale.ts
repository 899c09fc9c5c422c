import { drawableRange, type Range, type Scale } from '../../analysis/series/scale';
import { padded } from './scene';

/** A typed end is kept exactly, and the other makes way if the two cross. */
export function yScaleOf(data: Range, isLog: boolean, typedMin?: number, typedMax?: number): Scale {
  const [low, high] = [typedMin, typedMax].map((end) => (isLog && end !== undefined && end <= 0 ? undefined : end));
  const [autoMin, autoMax] = padded({ range: drawableRange(data, isLog), isLog }).range;
  const [min, max] = [low ?? autoMin, high ?? autoMax];
  if (min < max) return { range: [min, max], isLog };
  if (low !== undefined && high !== undefined) return { range: drawableRange([max, min], isLog), isLog };
  const around = drawableRange([low ?? max, low ?? max], isLog);
  return { range: low === undefined ? [around[0], max] : [min, around[1]], isLog };
}
