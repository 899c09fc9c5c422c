import { formatBytes } from '../format/bytes';
import type { Failure } from '../sources/source';

function sizeLimitFailure(name: string, limit: string): Failure {
  return {
    kind: 'limit',
    cause: `Loading “${name}” stopped at the limit of ${limit}.`,
    cure: 'Load only some of it, with a run or tag filter.',
    offersFilter: true,
  };
}

export function memoryLimitFailure(name: string, limitBytes: number): Failure {
  const limit = limitBytes % 2 ** 30 === 0 ? `${limitBytes / 2 ** 30} GiB` : formatBytes(limitBytes);
  return { ...sizeLimitFailure(name, `${limit} of data in memory`), needsMemory: true };
}

export function seriesLimitFailure(name: string, limit: number): Failure {
  return sizeLimitFailure(name, `${limit.toLocaleString('en-US')} series (runs times tags)`);
}
