import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scalarValue, summaryRecord, versionRecord } from '../../src/format/encode/events';
import { EVENTS } from '../../src/sources/testing/logdirs';

/** Writes one run, whose tags have these values at steps 0, 1, 2 and so on. */
export function writeScalars(dir: string, tags: Record<string, number[]>): string {
  const records = Object.entries(tags).flatMap(([tag, values]) =>
    values.map((value, step) => summaryRecord(1e9 + step, step, [scalarValue(tag, value)])),
  );
  mkdirSync(dir, { recursive: true });
  writeFileSync(path.join(dir, EVENTS), Buffer.concat([versionRecord(1e9), ...records]));
  return dir;
}

export const ramp = (length: number): number[] => Array.from({ length }, (_, step) => step);
