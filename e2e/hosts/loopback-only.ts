import { PATIENCE } from '../../src/sources/http/patience';

/** For tests in Node: any request for another machine fails the test unsent, and retries do not wait. */
export function keepToLoopback(): () => void {
  const realFetch = globalThis.fetch;
  const patience = { ...PATIENCE };
  const strays: string[] = [];
  PATIENCE.firstBackoffMs = 1;
  globalThis.fetch = (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    if (url.hostname === '127.0.0.1') return realFetch(input, init);
    strays.push(url.href);
    return Promise.reject(new TypeError('Tests stay on loopback'));
  };
  return () => {
    globalThis.fetch = realFetch;
    Object.assign(PATIENCE, patience);
    if (strays.length > 0) throw new Error(`A test asked for ${strays[0]}`);
  };
}
