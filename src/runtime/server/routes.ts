import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import sirv from 'sirv';
import { decodePath, parseUrl } from '../../sources/address';
import { MANIFEST_NAME } from '../../sources/hosts/manifest';
import { failureOf } from '../../sources/source';
import { type AccessRules, admit } from './access';
import { redirect, sendFile, sendText } from './replies';
import type { ServedLogdir } from './served-logdir';

/** Each logdir is at `logs/KEY`. */
export const LOGS_FOLDER = 'logs';

export interface Site extends AccessRules {
  pageDirectory: string;
  /** Empty, or with a first slash and no last one. */
  pathPrefix: string;
  logdirs: Map<string, ServedLogdir>;
  /** The query that opens the logdirs, without its `?`. */
  query: string;
}

export function createRoutes(site: Site): RequestListener {
  // `dev` reads the folder on each request, so that a rebuilt page is served whole.
  const sendPage = sirv(site.pageDirectory, { dev: true, etag: true });

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('Referrer-Policy', 'no-referrer');
    const url = request.url?.startsWith('/') ? parseUrl(`http://server${request.url}`) : undefined;
    if (!url) return sendText(response, 400, 'That is not a path.');
    if (!admit(request, response, url, site)) return;

    const parts = url.pathname.split('/');
    const prefix = parts.splice(0, site.pathPrefix.split('/').length);
    if (decodePath(prefix.join('/')) !== decodePath(site.pathPrefix)) {
      return sendText(response, 404, `Rankboard is at ${site.pathPrefix}/`);
    }
    if (parts.length === 0) return redirect(response, `./${prefix.at(-1)}/${url.search}`);
    const path = `/${parts.join('/')}`;
    // Whoever comes through a tunnel types only the port, as for TensorBoard.
    if (path === '/' && site.query !== '' && url.search === '') return redirect(response, `./?${site.query}`);

    const [folder, key, ...segments] = parts.filter(Boolean).map(decodePath);
    const logdir = folder === LOGS_FOLDER ? site.logdirs.get(key) : undefined;
    if (logdir) return sendFromLogdir(request, response, logdir, segments.join('/'));
    request.url = path;
    sendPage(request, response, () => sendText(response, 404, 'Not found.'));
  }

  return (request, response) =>
    void route(request, response).catch((error: unknown) => {
      const { kind, cause } = failureOf(error);
      if (response.headersSent) response.destroy();
      else sendText(response, kind === 'not-found' ? 404 : 500, cause);
    });
}

async function sendFromLogdir(
  request: IncomingMessage,
  response: ServerResponse,
  logdir: ServedLogdir,
  path: string,
): Promise<void> {
  if (path === '' || path === MANIFEST_NAME) {
    return sendText(response, 200, JSON.stringify(await logdir.manifest()), 'application/json');
  }
  const location = await logdir.locate(path.normalize('NFC'));
  return location ? sendFile(request, response, location) : sendText(response, 404, 'No such event file.');
}
