import { textOf } from '../../bytes';
import { HparamsData, type JsonValue } from '../proto';
import { readerOf } from '../protobuf-runtime';
import type { HparamsRecord, HparamValue, SummaryData } from '../summary';

const STATUSES = ['unknown', 'success', 'failure', 'running'] as const;

/** Hyperparameters travel in the metadata's plugin content; the value's own payload is empty or absent. */
export function decodeHparams(content: Uint8Array | null | undefined): SummaryData | undefined {
  const record = content?.length ? recordOf(HparamsData.decode(readerOf(content))) : undefined;
  return record && { kind: 'hparams', record };
}

function recordOf({ experiment, sessionStartInfo, sessionEndInfo }: HparamsData): HparamsRecord | undefined {
  if (experiment) {
    const infos = experiment.metricInfos ?? [];
    return {
      type: 'experiment',
      metrics: infos.map(({ name }) => ({ group: textOf(name?.group), tag: textOf(name?.tag) })),
    };
  }
  if (sessionStartInfo) {
    return {
      type: 'start',
      values: (sessionStartInfo.hparams ?? []).map(({ key, value }) => [textOf(key), hparamValueOf(value)]),
      groupName: textOf(sessionStartInfo.groupName),
    };
  }
  return sessionEndInfo ? { type: 'end', status: STATUSES[sessionEndInfo.status ?? 0] ?? 'unknown' } : undefined;
}

function hparamValueOf(value: JsonValue.$Properties | null | undefined): HparamValue {
  const json = jsonOf(value);
  return typeof json === 'object' ? JSON.stringify(json) : json;
}

function jsonOf(value: JsonValue.$Properties | null | undefined): HparamValue | object | null {
  if (value?.stringValue) return textOf(value.stringValue);
  if (value?.listValue) return (value.listValue.values ?? []).map(jsonOf);
  if (value?.structValue) {
    return Object.fromEntries(
      (value.structValue.fields ?? []).map((field) => [textOf(field.key), jsonOf(field.value)]),
    );
  }
  return value?.numberValue ?? value?.boolValue ?? null;
}
