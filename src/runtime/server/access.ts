import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { ORIGIN_HEADER, VERSION_HEADER } from '../../protocol/wire';
import { parseUrl } from '../../sources/address';
import { redirect, sendText } from './replies';

export interface AccessRules {
  /** Names that the `Host` header may hold, besides those of loopback. With a token, `*` is any. */
  hostNames: string[];
  /** Origins whose pages may read from this server. `*` is any. */
  corsOrigins: string[];
  /** Set when the server can be reached from other machines, or on request. */
  token?: string;
}

/** The name in a `Host` header or a flag, without its port or brackets. */
export function hostNameOf(host: string): string | undefined {
  const url = parseUrl(host.includes('://') ? host : `http://${isIP(host) === 6 ? `[${host}]` : host}`);
  return url?.hostname.replace(/^\[|\]$|\.$/g, '');
}

export function isLoopback(name: string): boolean {
  return /^(localhost|.+\.localhost|::1|(::ffff:)?127(\.\d+){3})$/.test(name);
}

/**
 * False for a request that a browser sent for a page of another origin, unless `--cors` names it. Without CORS headers
 * that page could not read the reply, but it could still put the engine to work.
 */
export function isFromAllowedPage({ headers }: IncomingMessage, corsOrigins: readonly string[]): boolean {
  const { origin, host, 'sec-fetch-site': site = 'none' } = headers;
  if (corsOrigins.some((allowed) => allowed === '*' || allowed === origin)) return true;
  if (site !== 'none' && site !== 'same-origin') return false;
  return origin === undefined || parseUrl(origin)?.host === host || origin === headers[ORIGIN_HEADER.toLowerCase()];
}

/** A path that starts `/~TOKEN/` carries the token. That is for a frame on another site, which is sent no cookie. */
export const TOKEN_FOLDER = '~';

/** True if the request may go on. Otherwise it has been answered. Only the engine's queries come by POST. */
export function admit(
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
  rules: AccessRules,
  takesPost: boolean,
  tokenInPath?: string,
): boolean {
  const { hostNames, corsOrigins, token } = rules;
  // Against DNS rebinding: a site can point its own name at this machine, and then read from it as its own origin. Only
  // the name is checked, since a tunnel changes the port.
  const name = hostNameOf(request.headers.host ?? '') ?? '';
  if (!isLoopback(name) && !hostNames.includes(name) && !(token && (isIP(name) || hostNames.includes('*')))) {
    sendText(response, 403, `This server does not answer to that name. If it is yours, add --allow-host ${name}`);
    return false;
  }

  const origin = corsOrigins.find((allowed) => allowed === '*' || allowed === request.headers.origin);
  if (corsOrigins.length > 0) response.setHeader('Vary', 'Origin');
  if (origin) {
    response.setHeader('Access-Control-Allow-Origin', origin);
    response.setHeader('Access-Control-Expose-Headers', `Content-Range, ${VERSION_HEADER}`);
  }
  if (origin && request.method === 'OPTIONS') {
    const allowed = `Authorization, Range${takesPost ? `, Content-Type, Content-Encoding, ${VERSION_HEADER}, ${ORIGIN_HEADER}` : ''}`;
    response.writeHead(204, { 'Access-Control-Allow-Headers': allowed, 'Access-Control-Max-Age': 600 });
    response.end();
    return false;
  }
  if (request.method !== 'GET' && request.method !== 'HEAD' && !(takesPost && request.method === 'POST')) {
    response.setHeader('Allow', 'GET, HEAD');
    sendText(response, 405, 'This server only reads.');
    return false;
  }
  return token === undefined || isToken(tokenInPath, token) || admitByToken(request, response, url, token);
}

const NEEDS_TOKEN =
  'This server needs its token. Open the whole URL that "rankboard serve" printed.\n' +
  'If you were sent this link, ask for the token, and add &token=TOKEN to the address, before any #.';

function admitByToken(request: IncomingMessage, response: ServerResponse, url: URL, token: string): boolean {
  const matches = (given: string | null | undefined): boolean => isToken(given, token);
  // Cookies ignore ports, so two servers on one machine need two names.
  const cookie = `rankboard-${request.socket.localPort}`;
  if (matches(url.searchParams.get('token'))) {
    response.setHeader('Set-Cookie', `${cookie}=${token}; HttpOnly; SameSite=Lax`);
    const rest = url.search
      .slice(1)
      .split('&')
      .filter((part) => !part.startsWith('token='));
    const { 'sec-fetch-dest': destination, 'sec-fetch-site': site } = request.headers;
    const isFramed = destination === 'iframe' && site === 'cross-site' && url.pathname.endsWith('/');
    const place = isFramed ? `${TOKEN_FOLDER}${token}/` : url.pathname.split('/').at(-1);
    redirect(response, `./${place}${rest.length > 0 ? '?' : ''}${rest.join('&')}`);
    return false;
  }
  const offered = (request.headers.cookie ?? '').split(/;\s*/).filter((part) => part.startsWith(`${cookie}=`));
  if (offered.some((part) => matches(part.slice(cookie.length + 1)))) return true;
  if (matches(/^Bearer (.+)$/i.exec(request.headers.authorization ?? '')?.[1])) return true;
  response.setHeader('WWW-Authenticate', 'Bearer');
  sendText(response, 401, NEEDS_TOKEN);
  return false;
}

function isToken(given: string | null | undefined, token: string): boolean {
  return timingSafeEqual(digest(given ?? ''), digest(token));
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
