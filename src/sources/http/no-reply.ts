import type { Failure, Snippet } from '../source';
import { hostName, signedInTo, type Target } from './target';

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
const PRIVATE = /^((10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+|.+\.local)$/;
const PROBE_MS = 5000;
const USE_SERVE = 'run "rankboard serve" beside the logs';
export const TRUST_IT =
  "If its certificate is your organisation's own, name the authority's file in NODE_EXTRA_CA_CERTS.";

export function explainSilence(target: Target): Failure {
  const cause = `${hostName(target)} stopped answering.`;
  return { kind: 'unreachable', cause, cure: 'Check the connection and the host, then try again.' };
}

export function explainBreak(target: Target): Failure {
  const cause = `The connection to ${hostName(target)} kept breaking off or stalling.`;
  return { kind: 'unreachable', cause, cure: 'Check the connection and the host, then try again.' };
}

/** A browser gives one bare `TypeError` for every cause, so each is ruled out in turn. */
export async function explainNoReply(target: Target, error: unknown, signal: AbortSignal): Promise<Failure> {
  const url = new URL(target.url);
  const host = hostName(target);
  // Unlike `location`, this is the page's origin in a worker made from a blob too. Node has neither.
  const pageOrigin = globalThis.origin as string | undefined;
  if (pageOrigin !== undefined && pageOrigin !== url.origin) {
    const isLoopback = LOOPBACK.test(url.hostname);
    if (!isLoopback && globalThis.navigator?.onLine === false) {
      return { kind: 'unreachable', cause: 'This computer is offline.', cure: 'Connect, then try again.' };
    }
    if (await isUp(target.url, signal)) return corsFailure(target, pageOrigin);
    if (pageOrigin.startsWith('https:') && url.protocol === 'http:' && !isLoopback) {
      const cause = `This page is on https, so the browser blocks plain http requests to ${url.host} (mixed content).`;
      return { kind: 'mixed-content', cause, cure: `Use an https address, or ${USE_SERVE}.` };
    }
    if ((isLoopback || PRIVATE.test(url.hostname)) && (await isLocalAccessDenied(isLoopback))) {
      const cause = `The browser does not let this page reach ${url.host}, which is on your own network.`;
      return {
        kind: 'unreachable',
        cause,
        cure: `Allow local network access in the site's settings, or ${USE_SERVE}.`,
      };
    }
  }
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  const cause = `${host} could not be reached${typeof code === 'string' ? ` (${code})` : ''}.`;
  if (typeof code === 'string' && /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code))
    return { kind: 'unreachable', cause, cure: TRUST_IT };
  const cure = target.advice?.cures?.unreachable ?? 'Check the address, and that the host and any tunnel to it are up.';
  return { kind: 'unreachable', cause, cure };
}

function corsFailure(target: Target, pageOrigin: string): Failure {
  const { advice, headers, keys } = target;
  const what = `read it${keys ? ' with keys' : headers?.Authorization ? ' with a token or a password' : ''}`;
  return {
    kind: 'cors',
    cause: `${hostName(target)} is up, but most likely does not allow this page to ${what} (CORS).`,
    cure: advice?.cures?.cors ?? 'Check the address: an error that lacks CORS headers looks the same.',
    snippet: advice?.corsRule && filledIn(advice.corsRule, pageOrigin === 'null' ? '*' : pageOrigin),
    signedInTo: signedInTo(target),
  };
}

function filledIn(rule: Snippet, origin: string): Snippet {
  const fill = (text: string): string => text.replaceAll('ORIGIN', origin);
  if (typeof rule === 'string') return fill(rule);
  return Object.fromEntries(Object.entries(rule).map(([server, text]) => [server, fill(text)]));
}

/** A request that does not ask to read its reply succeeds whenever the host answers. */
async function isUp(url: string, signal: AbortSignal): Promise<boolean> {
  const probe = new AbortController();
  const timer = setTimeout(() => probe.abort(), PROBE_MS);
  try {
    await fetch(url, { mode: 'no-cors', cache: 'no-store', signal: AbortSignal.any([signal, probe.signal]) });
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  } finally {
    clearTimeout(timer);
    probe.abort();
  }
}

async function isLocalAccessDenied(isLoopback: boolean): Promise<boolean> {
  for (const name of [isLoopback ? 'loopback-network' : 'local-network', 'local-network-access']) {
    try {
      const { state } = await navigator.permissions.query({ name: name as PermissionName });
      // A page that is itself local needs no permission, and one that is still to be asked has not been refused.
      return state === 'denied' && !LOOPBACK.test(new URL(globalThis.origin).hostname);
    } catch {
      // This browser does not know the permission by that name.
    }
  }
  return false;
}
