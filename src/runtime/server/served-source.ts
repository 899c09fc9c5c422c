import { RefusalError } from '../../sources/http/request';
import type { ListerOptions } from '../../sources/listing';
import { localPath, nodeSource } from '../../sources/node-source';
import { failureOf, type Listing, type Source } from '../../sources/source';
import { warn } from '../node/terminal';

/** A LOGDIR as the server follows it: from the start, and whether or not it exists yet. `pollSeconds` of 0 is never. */
export function servedSource(logdir: string, pollSeconds: number, options?: ListerOptions): Source {
  const source = nodeSource(logdir, options);
  const isHosted = localPath(logdir) === undefined;
  let lastWarning: string | undefined;
  let wasListed = false;

  function afterHostFailed(error: unknown): Listing {
    const failure = failureOf(error);
    const { kind, cause, cure } = failure;
    // A job that has not started has stored nothing yet. A bucket that does not exist is a mistake.
    const isAwaited = kind === 'not-found' && !(error instanceof RefusalError);
    const warning = `${cause} ${isAwaited ? 'Waiting for it.' : cure}`;
    if (warning !== lastWarning) warn((lastWarning = warning));
    if (isAwaited) return listingAfter(error, source);
    if (wasListed) throw error;
    // A logdir whose first listing throws is never looked at again, and the user may yet sign in.
    return { files: [], failures: [{ path: source.name, failure }] };
  }

  return {
    get name() {
      return source.name;
    },
    get pollSeconds() {
      // A host is asked no more often than its limits and its bill allow.
      const least = isHosted ? source.pollSeconds : 0;
      return pollSeconds === 0 || least === undefined ? undefined : Math.max(least, pollSeconds);
    },
    followsByDefault: true,
    async list(signal, watcher) {
      try {
        const listing = await source.list(signal, watcher);
        [wasListed, lastWarning] = [true, undefined];
        return listing;
      } catch (error) {
        signal.throwIfAborted();
        return isHosted ? afterHostFailed(error) : listingAfter(error, source);
      }
    },
  };
}

export function listingAfter(error: unknown, { name }: Source): Listing {
  const failure = failureOf(error);
  // A job that has not started has no logdir yet.
  return { files: [], failures: failure.kind === 'not-found' ? [] : [{ path: name, failure }] };
}
