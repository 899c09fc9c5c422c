import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import type { ValueMessage } from '../format/decode/decode-value';
import type { LayoutChart } from '../format/decode/summary';
import { scalarValue, summaryRecord } from '../format/encode/events';
import {
  histogramValue,
  hparamsValues,
  imageListValue,
  imageValue,
  layoutValue,
  textValue,
} from '../format/encode/kinds';
import { LIMITS } from '../format/limits';
import { FRAME_BYTES } from '../format/records/records';
import { hasScheme, shownUrl } from '../sources/address';
import { bucketFolder } from '../sources/node/bucket-folder';
import { checkTag, encodedImage, entriesOf, hparamOf, need } from './logger-inputs';
import { RecordFile } from './record-file';
import { RecordObjects } from './record-objects';
import type { Flushed, ImageInput, LoggerOptions } from './types';

/** A worker thread is stopped with no `exit` event when the main thread ends, so it queues nothing. */
const QUEUE_SIZE = isMainThread ? 1000 : 1;
/**
 * The size at which a bucket's next file begins. It is small because each upload sends the whole of the current file
 * again.
 */
const ROLL_BYTES = 4 * 2 ** 20;
const BUCKET = /^(s3|gs):\/\//i;

/**
 * Writes a log that Rankboard and TensorBoard read. On disk every method is synchronous, and throws if a write fails.
 * In a bucket, `flush` and `close` give promises, which reject if an upload fails.
 */
export class Logger<Scheme extends string = never> {
  /** The event file, or in a bucket the first; undefined if the logger is disabled. */
  readonly path: string | undefined;
  readonly #file: RecordFile | RecordObjects | undefined;
  readonly #isInBucket: boolean;
  readonly #isDebug: boolean;
  readonly #lastSteps = new Map<string, number>();
  #isClosed = false;

  constructor(logdir: `${Scheme}://${string}` | (string & {}), options: LoggerOptions = {}) {
    const { rank, disabled = false, debug = false, queueSize = QUEUE_SIZE, flushSeconds = 5, suffix = '' } = options;
    const { rollBytes = ROLL_BYTES } = options;
    this.#isDebug = debug;
    this.#isInBucket = BUCKET.test(logdir);
    if (disabled) return;
    need(typeof logdir === 'string' && logdir !== '', 'The logdir', 'a path', logdir);
    need(
      this.#isInBucket || !hasScheme(logdir),
      'The logdir',
      'a path on disk, or start with s3:// or gs://',
      shownUrl(logdir),
    );
    need(rank === undefined || (Number.isSafeInteger(rank) && rank >= 0), '“rank”', 'a whole number from 0', rank);
    need(queueSize >= 0, '“queueSize”', 'a number from 0', queueSize);
    need(flushSeconds >= 0, '“flushSeconds”', 'a number from 0', flushSeconds);
    need(rollBytes > 0, '“rollBytes”', 'a number above 0', rollBytes);
    need(typeof suffix === 'string' && !/[/\\]/.test(suffix), '“suffix”', 'a string with no slash', suffix);
    const [directory, ending] = rank === undefined ? ['', ''] : [`gpu_${rank}/`, `.rank_${rank}`];
    const limits = { queueSize, flushMs: 1000 * flushSeconds };
    this.#file = this.#isInBucket
      ? new RecordObjects(bucketFolder(logdir, directory), suffix + ending, { ...limits, rollBytes })
      : new RecordFile(path.resolve(logdir, directory), suffix + ending, limits);
    this.path = this.#file.path;
  }

  /** The value is stored in 32 bits, the only width that all of TensorBoard reads. */
  scalar(tag: string, value: number, step: number): void {
    this.#write(step, () => [checkedScalar(tag, value)]);
  }

  /** Writes each value as the tag `mainTag/key`. */
  scalars(mainTag: string, values: Readonly<Record<string, number>>, step: number): void {
    this.#write(step, () =>
      entriesOf('The values', values).map(([key, value]) => checkedScalar(`${checkTag(mainTag)}/${key}`, value)),
    );
  }

  /** Writes each value with its key as the tag. */
  dictionary(values: Readonly<Record<string, number>>, step: number): void {
    this.#write(step, () => entriesOf('The values', values).map(([tag, value]) => checkedScalar(tag, value)));
  }

  /** As `scalar` if the option `debug` is on. Otherwise it does nothing. */
  debugScalar(tag: string, value: number, step: number): void {
    if (this.#isDebug) this.scalar(tag, value, step);
  }

  /** NaN and the infinities are left out. With no step, it takes the one after the tag's last, from 0. */
  histogram(tag: string, values: ArrayLike<number>, step?: number): void {
    this.#writeCounted(tag, step, () => {
      const isList = ArrayBuffer.isView(values) || Array.isArray(values);
      const areNumbers = isList && Array.prototype.every.call(values, (value) => typeof value === 'number');
      need(areNumbers, `The values of “${tag}”`, 'a flat array of numbers', values);
      return histogramValue(tag, values);
    });
  }

  /** With no step, it takes the one after the tag's last, from 0. */
  image(tag: string, image: ImageInput | readonly ImageInput[], step?: number): void {
    this.#writeCounted(tag, step, () => {
      const images = [image].flat().map((each) => encodedImage(tag, each));
      const files = images.map(({ file }) => file);
      const size = images[0]?.size ?? { width: 0, height: 0 };
      return Array.isArray(image) ? imageListValue(tag, size, files) : imageValue(tag, size, files[0]);
    });
  }

  text(tag: string, markdown: string, step: number): void {
    this.#write(step, () => {
      need(typeof markdown === 'string', `The text of “${tag}”`, 'a string', markdown);
      return [textValue(checkTag(tag), markdown)];
    });
  }

  /** The run's settings. `metrics` names the scalar tags that TensorBoard shows beside them. */
  hparams(values: Readonly<Record<string, unknown>>, metrics: readonly string[] = []): void {
    this.#write(0, () => {
      need(Array.isArray(metrics), 'The metrics', 'a list of scalar tags', metrics);
      const entries = entriesOf('The hparams', values).map(([name, value]) => [name, hparamOf(value)] as const);
      return hparamsValues(entries, metrics.map(checkTag), Date.now() / 1000);
    });
  }

  /** Charts of several tags: `{ category: { chart: [pattern, ...] } }`. A pattern matches from the start of a tag. */
  layout(categories: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>>): void {
    this.#write(0, () => [
      layoutValue(
        entriesOf('The layout', categories).map(([title, charts]) => ({
          title,
          closed: false,
          charts: entriesOf(`The category “${title}”`, charts).map(multilineChart),
        })),
      ),
    ]);
  }

  /** Hands every waiting event to the operating system, or uploads it. */
  flush(): Flushed<Scheme> {
    return this.#finish('flush');
  }

  /** Flushes and closes the file. A second call does nothing, but for trying a failed upload again. */
  close(): Flushed<Scheme> {
    try {
      return this.#finish('close');
    } finally {
      this.#isClosed = true;
    }
  }

  #finish(step: 'flush' | 'close'): Flushed<Scheme> {
    if (this.#isInBucket) return Promise.resolve(this.#file?.[step]()) as Flushed<Scheme>;
    return (this.#isClosed ? undefined : this.#file?.[step]()) as Flushed<Scheme>;
  }

  #writeCounted(tag: string, step: number | undefined, encode: () => ValueMessage): void {
    const counted = step ?? (this.#lastSteps.get(tag) ?? -1) + 1;
    this.#write(counted, () => {
      checkTag(tag);
      return [encode()];
    });
    this.#lastSteps.set(tag, counted);
  }

  /** `encode` is a function so that a disabled logger costs nothing. */
  #write(step: number, encode: () => ValueMessage[]): void {
    if (!this.#file) return;
    if (this.#isClosed) throw new Error(`The logger of ${this.path} is closed.`);
    need(Number.isSafeInteger(step), 'The step', 'a whole number', step);
    const record = summaryRecord(Date.now() / 1000, step, encode());
    if (record.length - FRAME_BYTES > LIMITS.recordBytes) {
      throw new RangeError('The event is past the limit of 512 MiB for one record. Log it in parts.');
    }
    this.#file.add(record);
  }
}

function checkedScalar(tag: string, value: number): ValueMessage {
  need(typeof value === 'number', `The value of “${tag}”`, 'a number', value);
  return scalarValue(checkTag(tag), value);
}

function multilineChart([title, patterns]: [string, readonly string[]]): LayoutChart {
  const isList = Array.isArray(patterns) && patterns.every((pattern) => typeof pattern === 'string' && pattern !== '');
  need(isList, `The chart “${title}”`, 'a list of tag patterns', patterns);
  return { title, kind: 'multiline', patterns: [...patterns] };
}
