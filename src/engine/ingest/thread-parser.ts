import { buffersOf } from '../../analysis/profile/rows';
import type { Batch } from '../../format/columns/batch';
import type { OpenBytes } from '../../sources/source';
import type { TraceJob, TraceResult } from '../profile/read-trace';
import { type OnProgress, type ParseJob, type ParseResult, runParseJob } from './parse-job';
import type { Parser } from './parser-pool';

// Both ends of the messages between the engine and a parser's thread. The engine sends a job, and later orders for it:
// to cancel, to wait while memory is short, or to go on. The thread sends progress, and then the result.

type Task = { job: ParseJob } | { trace: TraceJob };
export type ToParser = { id: number } & (Task | { order: 'cancel' | 'wait' | 'go-on' });
/** A job's last progress travels with its result, so that a small file costs one message. */
interface FromParser {
  id: number;
  progress?: Progress;
  result?: ParseResult | TraceResult;
}

interface Progress {
  bytesRead: number;
  batch?: Batch;
}

interface ParserThread {
  post(message: ToParser): void;
  terminate(): void;
}

export type StartThread = (onMessage: (message: FromParser) => void, onDeath: (reason: string) => void) => ParserThread;

interface Running {
  onProgress: OnProgress;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** A parser on a thread of its own. A thread that dies fails its jobs, and the next job starts a new one. */
export class ThreadParser implements Parser {
  private thread: ParserThread | undefined;
  private readonly running = new Map<number, Running>();
  private nextId = 0;

  constructor(private readonly startThread: StartThread) {}

  /** Starts the thread ahead of its first job. */
  start(): ParserThread {
    if (this.thread) return this.thread;
    const thread: ParserThread = this.startThread(
      (message) => this.receive(message),
      // A dying thread can report several errors, and the later ones must not stop its successor.
      (reason) => this.thread === thread && this.stop(`the parser stopped (${reason})`),
    );
    return (this.thread = thread);
  }

  run(job: ParseJob, onProgress: OnProgress, signal: AbortSignal): Promise<ParseResult> {
    return this.perform({ job }, onProgress, signal);
  }

  readTrace(trace: TraceJob, onProgress: OnProgress, signal: AbortSignal): Promise<TraceResult> {
    return this.perform({ trace }, onProgress, signal);
  }

  private async perform<Result>(task: Task, onProgress: OnProgress, signal: AbortSignal): Promise<Result> {
    const id = this.nextId++;
    const thread = this.start();
    const cancel = (): void => thread.post({ id, order: 'cancel' });
    signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.running.set(id, { onProgress, resolve, reject });
        thread.post({ id, ...task });
      });
    } finally {
      this.running.delete(id);
      signal.removeEventListener('abort', cancel);
    }
  }

  close(): void {
    this.stop('the parser was closed');
  }

  private receive({ id, progress, result }: FromParser): void {
    const running = this.running.get(id);
    const room = progress && running?.onProgress(progress.bytesRead, progress.batch);
    if (room && !result) this.thread?.post({ id, order: 'wait' });
    const goOn = (): void => (result ? running?.resolve(result) : this.thread?.post({ id, order: 'go-on' }));
    if (room) void room.then(goOn);
    else if (result) goOn();
  }

  private stop(reason: string): void {
    this.thread?.terminate();
    this.thread = undefined;
    for (const { reject } of this.running.values()) reject(new Error(reason));
  }
}

/** The thread's side: returns its message handler. */
export function serveParseJobs(
  openBytes: OpenBytes,
  post: (message: FromParser, transfer: ArrayBuffer[]) => void,
): (message: ToParser) => void {
  const controllers = new Map<number, AbortController>();
  const waits = new Map<number, { over: Promise<void>; end(): void }>();

  function obey(id: number, order: 'cancel' | 'wait' | 'go-on'): void {
    if (order === 'cancel') controllers.get(id)?.abort();
    waits.get(id)?.end();
    waits.delete(id);
    let end = (): void => {};
    if (order === 'wait' && controllers.has(id))
      waits.set(id, { over: new Promise((resolve) => (end = resolve)), end });
  }

  return (message) => {
    const { id } = message;
    if ('order' in message) return obey(id, message.order);
    const controller = new AbortController();
    controllers.set(id, controller);
    let last: Progress | undefined;
    const onProgress: OnProgress = (bytesRead, batch, isLast) => {
      if (isLast) last = { bytesRead, batch };
      else post({ id, progress: { bytesRead, batch } }, batch?.buffers ?? []);
      return waits.get(id)?.over;
    };
    const perform = async (): Promise<[ParseResult | TraceResult, ArrayBuffer[]]> => {
      if ('job' in message)
        return [await runParseJob(message.job, openBytes, onProgress, controller.signal), last?.batch?.buffers ?? []];
      const { readTrace } = await import('../profile/read-trace');
      const result = await readTrace(message.trace, openBytes, onProgress, controller.signal);
      return [result, result.rows ? buffersOf(result.rows) : []];
    };
    perform().then(
      ([result, transfer]) => {
        controllers.delete(id);
        post({ id, progress: last, result }, transfer);
      },
      // A browser reports a worker's uncaught errors to its owner, but not its rejected promises.
      (error: unknown) =>
        queueMicrotask(() => {
          throw error;
        }),
    );
  };
}
