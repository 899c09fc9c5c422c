import pLimit, { type LimitFunction } from 'p-limit';
import type { OpenBytes } from '../../sources/source';
import type { TraceJob, TraceResult } from '../profile/read-trace';
import { type OnProgress, type ParseJob, type ParseResult, runParseJob } from './parse-job';

/** Many small files are bound by each read's latency, so a parser keeps several in flight. */
const JOBS_PER_PARSER = 4;

export interface Parser {
  /** Rejects only if the parser itself dies, in which case the job's batches may have stopped anywhere. */
  run(job: ParseJob, onProgress: OnProgress, signal: AbortSignal): Promise<ParseResult>;
  readTrace(job: TraceJob, onProgress: OnProgress, signal: AbortSignal): Promise<TraceResult>;
  close(): void;
}

export function inThreadParser(openBytes: OpenBytes): Parser {
  return {
    run: (job, onProgress, signal) => runParseJob(job, openBytes, onProgress, signal),
    readTrace: async (job, ...rest) => (await import('../profile/read-trace')).readTrace(job, openBytes, ...rest),
    close: () => {},
  };
}

/** Deals jobs to the least busy parser, in the order asked. */
export class ParserPool {
  private readonly running: number[];
  private readonly limit: LimitFunction;
  private readonly signals = new WeakMap<AbortSignal, AbortSignal[]>();

  constructor(private readonly parsers: readonly Parser[]) {
    this.running = parsers.map(() => 0);
    this.limit = pLimit(JOBS_PER_PARSER * parsers.length);
  }

  get size(): number {
    return this.parsers.length;
  }

  /** Undefined if the job was cancelled before its turn. */
  run(job: ParseJob, onProgress: OnProgress, signal: AbortSignal): Promise<ParseResult | undefined> {
    return this.inTurn(signal, async (parser, own) => (signal.aborted ? undefined : parser.run(job, onProgress, own)));
  }

  readTrace(job: TraceJob, onProgress: OnProgress, signal: AbortSignal): Promise<TraceResult> {
    return this.inTurn(signal, (parser, own) => parser.readTrace(job, onProgress, own));
  }

  close(): void {
    for (const parser of this.parsers) parser.close();
  }

  /** Each parser gets a signal of its own, since Node warns of a leak once one has more than ten listeners. */
  private signalFor(index: number, shared: AbortSignal): AbortSignal {
    const own = this.signals.get(shared) ?? this.parsers.map(() => AbortSignal.any([shared]));
    this.signals.set(shared, own);
    return own[index];
  }

  private inTurn<Result>(
    signal: AbortSignal,
    work: (parser: Parser, own: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return this.limit(async () => {
      const index = this.running.indexOf(Math.min(...this.running));
      this.running[index]++;
      try {
        return await work(this.parsers[index], this.signalFor(index, signal));
      } finally {
        this.running[index]--;
      }
    });
  }
}
