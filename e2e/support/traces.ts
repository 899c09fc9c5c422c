import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { type TracedJob, traceText } from '../../src/format/testing/write-trace';

/** One profiling cycle, with every second rank's trace gzipped. Gives the files by rank. */
export function writeTraces(dir: string, job: TracedJob): string[] {
  mkdirSync(dir, { recursive: true });
  return Array.from({ length: job.ranks ?? 4 }, (_, rank) => {
    const file = path.join(dir, `node_${900 + rank}.${job.steps?.[0] ?? 0}.pt.trace.json${rank % 2 ? '.gz' : ''}`);
    writeFileSync(file, rank % 2 ? gzipSync(traceText(job, rank)) : traceText(job, rank));
    return file;
  });
}
