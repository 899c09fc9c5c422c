import type { Target } from './target';

/**
 * GitHub answers 403 where others answer 429. Its limit on bursts may set no header, and then only the body tells it
 * from a plain refusal, which always has a `message`.
 */
export function isRateLimit({ advice }: Target, { status, headers }: Response, body: string): boolean {
  if (status !== 403) return status === 429;
  if (headers.get('x-ratelimit-remaining') === '0' || headers.has('retry-after')) return true;
  return advice?.burstPauseMs !== undefined && (/rate.limit|abuse/i.test(body) || !body.includes('"message"'));
}

/** When the host says to come back, in any of the ways that hosts say it. */
export function retryAtMs(target: Target, response: Response, body: string): number | undefined {
  const { headers, status } = response;
  const after = headers.get('retry-after') ?? '';
  const times = [/^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after)];
  // The state of a quota comes with every reply, and its end matters only once it is spent.
  if (isRateLimit(target, response, body)) {
    if (status === 429) times.push(Date.now() + secondsOfSpentQuota(headers.get('ratelimit') ?? '') * 1000);
    if (headers.get('x-ratelimit-remaining') === '0')
      times.push(Number(headers.get('x-ratelimit-reset') ?? NaN) * 1000);
    times.push(Date.now() + (target.advice?.burstPauseMs ?? NaN));
  }
  return times.find(Number.isFinite);
}

/** From a list such as `"api";r=0;t=290, "pages";r=99;t=20`. Not finite if every quota has some left. */
function secondsOfSpentQuota(header: string): number {
  const spent = header.split(',').filter((quota) => /;\s*r=0+\b/.test(quota));
  return Math.max(...spent.map((quota) => Number(/;\s*t=(\d+)/.exec(quota)?.[1] ?? -Infinity)));
}
