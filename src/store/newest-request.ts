const LEAST_PATIENCE_MS = 100;
const MOST_PATIENCE_MS = 1000;

type Request = (signal: AbortSignal) => Promise<void>;

/**
 * Runs one request at a time. Of those that arrive meanwhile, only the newest is kept.
 *
 * A newer request aborts the running one, but only after that has had twice the time that the last one took. Aborting
 * at once would show nothing during a drag over a slow link.
 */
export class NewestRequest {
  private underWay: { controller: AbortController; startMs: number } | undefined;
  private next: Request | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private patienceMs = LEAST_PATIENCE_MS;

  /** `request` must not reject. Without `abortsOlder`, it waits for the one under way to end. */
  run(request: Request, abortsOlder = true): void {
    if (!this.underWay) return this.start(request);
    this.next = request;
    const { controller, startMs } = this.underWay;
    if (abortsOlder) this.timer ??= setTimeout(() => controller.abort(), startMs + this.patienceMs - performance.now());
  }

  abort(): void {
    this.next = undefined;
    this.underWay?.controller.abort();
  }

  private start(request: Request): void {
    const { controller, startMs } = (this.underWay = { controller: new AbortController(), startMs: performance.now() });
    void request(controller.signal).finally(() => {
      clearTimeout(this.timer);
      this.patienceMs = Math.max(LEAST_PATIENCE_MS, Math.min(MOST_PATIENCE_MS, 2 * (performance.now() - startMs)));
      const { next } = this;
      this.underWay = this.next = this.timer = undefined;
      if (next) this.start(next);
    });
  }
}
