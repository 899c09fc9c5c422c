import { joinBytes } from '../../format/bytes';
import { scalarValue, summaryRecord } from '../../format/encode/events';
import { span, START_TIME } from '../../format/testing/write-log';

export interface TimedPlan {
  /** The first and the last step. */
  steps: [number, number];
  /** In seconds after `START_TIME`. */
  at?: number;
  /** By step, the seconds that pass after it besides the work. */
  pauses?: Record<number, number>;
  /** Written at the end of these steps' pauses. */
  validations?: number[];
}

/** A `loss` every 10 steps, each of which takes a second. */
export function timedLog({ steps: [from, to], at = 0, pauses = {}, validations = [] }: TimedPlan): Uint8Array {
  let time = START_TIME + at;
  return joinBytes(
    span(from, to + 1, 10).flatMap((step) => {
      const records = [summaryRecord((time += 10), step, [scalarValue('loss', 1)])];
      time += pauses[step] ?? 0;
      return validations.includes(step) ? [...records, summaryRecord(time, step, [scalarValue('val', 1)])] : records;
    }),
  );
}
