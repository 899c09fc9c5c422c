import type { ServerResponse } from 'node:http';
import { refuse } from '../../protocol/requests';

// Behind a tunnel or a proxy all clients have one address, so the limits are the server's, and not each client's. A tab
// that is being zoomed asks a few hundred times a second.
const REQUESTS_PER_SECOND = 1000;
const BURST_REQUESTS = 2000;
const MAX_UNDER_WAY = { query: 128, download: 4 };

/** Keeps a runaway client from taking a shared machine. */
export class RequestLimits {
  private allowance = BURST_REQUESTS;
  private countedAtMs = performance.now();
  private readonly underWay = { query: 0, download: 0 };

  /** Counts the request until its response closes, or refuses it as `busy`. */
  admit(response: Pick<ServerResponse, 'once'>, kind: keyof typeof MAX_UNDER_WAY): void {
    const nowMs = performance.now();
    this.allowance = Math.min(
      BURST_REQUESTS,
      this.allowance + ((nowMs - this.countedAtMs) / 1000) * REQUESTS_PER_SECOND,
    );
    this.countedAtMs = nowMs;
    if (this.allowance < 1 || this.underWay[kind] >= MAX_UNDER_WAY[kind])
      refuse('busy', 'The server has too many requests. Try again in a moment.');
    this.allowance--;
    this.underWay[kind]++;
    response.once('close', () => this.underWay[kind]--);
  }
}
