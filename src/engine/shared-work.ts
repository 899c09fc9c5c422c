import { LRUCache } from 'lru-cache';
import type { Eventually, WorkProgress } from '../protocol/embeddings';
import { unlessAborted } from './slices';

// Work that takes longer than a request should. A request waits a moment for the result, and otherwise replies with the
// progress. A client follows the work by asking again, and cancels it by not asking, so the engine keeps no state for
// it.

/** Whoever waits for a result: a request, or other work. */
export interface Asker {
  signal: AbortSignal;
  report(progress: WorkProgress): void;
}

interface UnderWay {
  outcome: Promise<unknown>;
  controller: AbortController;
  askers: Set<Asker>;
  progress?: WorkProgress;
}

const PATIENCE_MS = 300;
/** The time that a client has to ask again. */
const LINGER_MS = 3000;
const KEPT_MS = 10 * 60_000;

/** Does each piece of work once for all who ask, stops it when the last has gone, and keeps the recent results. */
export class SharedWork {
  private readonly underWay = new Map<string, UnderWay>();
  private readonly results: LRUCache<string, { result: unknown }>;

  constructor(maxBytes: number) {
    this.results = new LRUCache({ maxSize: maxBytes, ttl: KEPT_MS, ttlAutopurge: true, updateAgeOnGet: true });
  }

  /** `parts` is plain data that names all that the result depends on. */
  async get<Result>(
    parts: unknown[],
    asker: Asker,
    bytesOf: (result: Result) => number,
    work: (asker: Asker) => Promise<Result>,
  ): Promise<Result> {
    asker.signal.throwIfAborted();
    const key = JSON.stringify(parts);
    const known = this.results.get(key);
    if (known) return known.result as Result;
    const job = this.underWay.get(key) ?? this.start(key, bytesOf, work);
    job.askers.add(asker);
    if (job.progress) asker.report(job.progress);
    try {
      return (await unlessAborted(job.outcome, asker.signal)) as Result;
    } finally {
      job.askers.delete(asker);
      if (asker.signal.aborted && job.askers.size === 0) {
        job.controller.abort();
        this.forget(key, job);
      }
    }
  }

  private start<Result>(
    key: string,
    bytesOf: (result: Result) => number,
    work: (asker: Asker) => Promise<Result>,
  ): UnderWay {
    const job: UnderWay = { outcome: Promise.resolve(), controller: new AbortController(), askers: new Set() };
    const report = (progress: WorkProgress): void => {
      job.progress = progress;
      for (const asker of job.askers) asker.report(progress);
    };
    const outcome = (job.outcome = work({ signal: job.controller.signal, report }));
    outcome.then(
      (result) => {
        this.results.set(key, { result }, { size: key.length + bytesOf(result) });
        this.forget(key, job);
      },
      // A failure between two requests must reach the second, which would otherwise start the work again.
      () => setTimeout(() => this.forget(key, job), LINGER_MS),
    );
    this.underWay.set(key, job);
    return job;
  }

  private forget(key: string, job: UnderWay): void {
    if (this.underWay.get(key) === job) this.underWay.delete(key);
  }
}

/** Answers a request with the result, or with the progress if that takes long. `ask` must get it from `SharedWork`. */
export async function eventually<Result>(
  request: AbortSignal,
  ask: (asker: Asker) => Promise<Result>,
): Promise<Eventually<Result>> {
  const interest = new AbortController();
  let progress: WorkProgress = { doing: 'Reading', share: 0 };
  let timer: ReturnType<typeof setTimeout> | undefined;
  const result = ask({ signal: interest.signal, report: (latest) => (progress = latest) });
  const impatience = new Promise<Eventually<Result>>((resolve) => {
    timer = setTimeout(() => {
      setTimeout(() => interest.abort(), LINGER_MS);
      resolve({ progress });
    }, PATIENCE_MS);
  });
  try {
    return await unlessAborted(Promise.race([result.then((result) => ({ result })), impatience]), request);
  } finally {
    clearTimeout(timer);
    if (request.aborted) interest.abort();
  }
}
