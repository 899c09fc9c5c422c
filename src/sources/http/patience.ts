/** How long a host is waited for. */
export const PATIENCE = {
  /** Tries in a row that bring no new byte. */
  attempts: 5,
  /** Fewer where no reply comes at all: that is most often CORS or a wrong address, which waiting does not cure. */
  attemptsWithoutReply: 3,
  firstBackoffMs: 250,
  /** A host that asks for a longer pause is reported as rate-limited. */
  longestPauseMs: 10_000,
  /** Long enough to answer the browser's prompt for local network access. */
  silenceMs: 30_000,
};

export function backoffMs(attempt: number): number {
  return PATIENCE.firstBackoffMs * 2 ** attempt * (0.5 + Math.random() / 2);
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      signal.removeEventListener('abort', stop);
      resolve();
    }, ms);
    const stop = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    signal.addEventListener('abort', stop, { once: true });
  });
}
