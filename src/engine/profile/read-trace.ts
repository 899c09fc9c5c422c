import type { Rows } from '../../analysis/profile/rows';
import { summarise } from '../../analysis/profile/summarise';
import type { TraceSummary } from '../../analysis/profile/summary';
import { nextTask } from '../../format/next-task';
import { TraceParser } from '../../format/trace/trace-parser';
import { failureOf, type Location, type OpenBytes } from '../../sources/source';

export interface TraceJob {
  /** Where the unpacked text is. */
  location: Location;
  wantsRows: boolean;
}

/** `problem` is in sentences. */
export type TraceResult =
  | { summary: TraceSummary; rows?: Rows; problem?: undefined }
  | { summary?: undefined; rows?: undefined; problem: string };

const LONGEST_TURN_MS = 20;
const NO_TRACE =
  'It holds no “traceEvents”, so it is no profiler’s trace, or is still empty. Copy it again from where it was written.';

/** It never throws. `onProgress` hears of unpacked bytes. */
export async function readTrace(
  { location, wantsRows }: TraceJob,
  open: OpenBytes,
  onProgress: (bytes: number) => unknown,
  signal: AbortSignal,
): Promise<TraceResult> {
  const parser = new TraceParser();
  let [pausedAtMs, unreported, noTrace] = [performance.now(), 0, NO_TRACE];
  try {
    try {
      for await (const chunk of (await open(location, { start: 0 }, signal)).chunks) {
        parser.push(chunk);
        unreported += chunk.length;
        if (performance.now() - pausedAtMs < LONGEST_TURN_MS) continue;
        onProgress(unreported);
        await nextTask();
        signal.throwIfAborted();
        [pausedAtMs, unreported] = [performance.now(), 0];
      }
    } catch (error) {
      // A gzipped file that breaks off is a cut trace.
      const { kind, cause, cure } = failureOf(error);
      if (kind !== 'bad-archive') throw error;
      noTrace = `${cause} ${cure}`;
    }
    onProgress(unreported);
    const trace = parser.finish();
    return trace ? summarise(trace, wantsRows) : { problem: noTrace };
  } catch (error) {
    const { cause, cure } = failureOf(error);
    return { problem: `${cause} ${cure}` };
  }
}
