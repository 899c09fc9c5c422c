import { bytesOf } from '../bytes';
import type { ValueMessage } from '../decode/decode-value';
import { Event } from '../decode/proto';
import { DTYPE, type TensorMessage } from '../decode/tensor';
import { frameRecord } from '../records/records';

function eventRecord(event: Event.$Properties): Uint8Array<ArrayBuffer> {
  return frameRecord(Event.encode(event).finish());
}

/** The record that every event file begins with. */
export function versionRecord(wallTime: number): Uint8Array<ArrayBuffer> {
  return eventRecord({ wallTime, fileVersion: bytesOf('brain.Event:2') });
}

export function summaryRecord(wallTime: number, step: number, values: ValueMessage[]): Uint8Array<ArrayBuffer> {
  return eventRecord({ wallTime, step, summary: { value: values } });
}

/** The encoding of PyTorch and TensorFlow 1. */
export function scalarValue(tag: string, value: number): ValueMessage {
  return { tag: bytesOf(tag), simpleValue: value };
}

export function tensorValue(tag: string, plugin: string | undefined, tensor: TensorMessage): ValueMessage {
  const metadata = plugin === undefined ? undefined : { pluginData: { pluginName: bytesOf(plugin) } };
  return { tag: bytesOf(tag), tensor, metadata };
}

/** A scalar as TensorFlow 2 stores it. */
export function floatTensor(value: number): TensorMessage {
  return { dtype: DTYPE.float, tensorShape: {}, tensorContent: new Uint8Array(Float32Array.of(value).buffer) };
}
