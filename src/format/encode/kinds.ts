import { bytesOf } from '../bytes';
import type { ValueMessage } from '../decode/decode-value';
import type { ImageSize } from '../decode/media-headers';
import { HparamsData, type JsonValue, Layout, type LayoutChart as ChartMessage } from '../decode/proto';
import type { HparamValue, LayoutCategory, LayoutChart } from '../decode/summary';
import { DTYPE, type TensorMessage } from '../decode/tensor';
import { tensorValue } from './events';

// Builds the summary values that the logger writes, in forms that TensorBoard reads too.

const HISTOGRAM_BUCKETS = 64;
const HPARAM_TYPES: Record<string, number> = { string: 1, boolean: 2, number: 3 };

/** Equal buckets from the least to the greatest value. NaN and the infinities fit in none, and are left out. */
export function histogramValue(tag: string, values: ArrayLike<number>, buckets = HISTOGRAM_BUCKETS): ValueMessage {
  let [min, max, num, sum, sumSquares] = [Infinity, -Infinity, 0, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!Number.isFinite(value)) continue;
    min = Math.min(min, value);
    max = Math.max(max, value);
    num++;
    sum += value;
    sumSquares += value * value;
  }
  if (num === 0) return { tag: bytesOf(tag), histo: { bucketLimit: [0], bucket: [0] } };
  // Halving first keeps the span of two huge values finite.
  const halfSpan = max / 2 - min / 2;
  const count = halfSpan > 0 ? buckets : 1;
  const bucket = new Array<number>(count).fill(0);
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(values[i])) continue;
    bucket[Math.min(count - 1, Math.floor(((values[i] / 2 - min / 2) / halfSpan) * count) || 0)]++;
  }
  const bucketLimit = bucket.map((_, index) =>
    index === count - 1 ? max : Math.min(max, 2 * (min / 2 + halfSpan * ((index + 1) / count))),
  );
  return { tag: bytesOf(tag), histo: { min, max, num, sum, sumSquares, bucketLimit, bucket } };
}

/** One encoded file, as PyTorch stores it. */
export function imageValue(tag: string, { width, height }: ImageSize, file: Uint8Array): ValueMessage {
  return { tag: bytesOf(tag), image: { width, height, encodedImageString: file } };
}

/** Any number of encoded files, as TensorFlow 2 stores them. */
export function imageListValue(tag: string, { width, height }: ImageSize, files: readonly Uint8Array[]): ValueMessage {
  const strings = [bytesOf(String(width)), bytesOf(String(height)), ...files];
  return tensorValue(tag, 'images', { ...stringTensor(strings), tensorShape: { dim: [{ size: strings.length }] } });
}

export function textValue(tag: string, text: string): ValueMessage {
  return tensorValue(tag, 'text', stringTensor([bytesOf(text)]));
}

export function layoutValue(categories: readonly LayoutCategory[]): ValueMessage {
  const category = categories.map(({ title, closed, charts }) => ({
    title: bytesOf(title),
    closed,
    chart: charts.map(chartMessage),
  }));
  const layout = Layout.encode({ category }).finish();
  return tensorValue('custom_scalars__config__', 'custom_scalars', stringTensor([layout]));
}

/** The experiment's columns, then this trial's values. `metrics` are the scalar tags that judge a trial. */
export function hparamsValues(
  hparams: readonly (readonly [name: string, value: HparamValue])[],
  metrics: readonly string[],
  startTimeSecs: number,
): ValueMessage[] {
  const experiment = {
    hparamInfos: hparams.map(([name, value]) => ({ name: bytesOf(name), type: HPARAM_TYPES[typeof value] })),
    metricInfos: metrics.map((tag) => ({ name: { tag: bytesOf(tag) } })),
  };
  const entries = hparams.map(([name, value]) => ({ key: bytesOf(name), value: jsonMessage(value) }));
  return [
    hparamsValue('experiment', { experiment }),
    hparamsValue('session_start_info', { sessionStartInfo: { hparams: entries, startTimeSecs } }),
  ];
}

/** The data is in the metadata. The empty tensor is there since TensorBoard may drop a value with no payload. */
function hparamsValue(name: string, data: HparamsData.$Properties): ValueMessage {
  return {
    tag: bytesOf(`_hparams_/${name}`),
    tensor: { dtype: DTYPE.float, tensorShape: { dim: [{ size: 0 }] } },
    metadata: { pluginData: { pluginName: bytesOf('hparams'), content: HparamsData.encode(data).finish() } },
  };
}

function jsonMessage(value: HparamValue): JsonValue.$Properties {
  if (typeof value === 'string') return { stringValue: bytesOf(value) };
  return typeof value === 'number' ? { numberValue: value } : { boolValue: value };
}

function chartMessage(chart: LayoutChart): ChartMessage.$Properties {
  const title = bytesOf(chart.title);
  if (chart.kind === 'multiline') return { title, multiline: { tag: chart.patterns.map(bytesOf) } };
  const series = chart.series.map(({ value, lower, upper }) => ({
    value: bytesOf(value),
    lower: bytesOf(lower),
    upper: bytesOf(upper),
  }));
  return { title, margin: { series } };
}

function stringTensor(stringVal: Uint8Array[]): TensorMessage {
  return { dtype: DTYPE.string, tensorShape: {}, stringVal };
}
