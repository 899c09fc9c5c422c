import { readFile } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';
import type { EngineService } from '../../engine/service/service';
import { ENGINE_FOLDER, ENGINE_META, LOGS_FOLDER, PROTOCOL_VERSION, TITLE_META } from '../../protocol/requests';
import { decodePath, parseUrl } from '../../sources/address';
import { MANIFEST_NAME } from '../../sources/event-files';
import { failureOf } from '../../sources/source';
import { type AccessRules, admit, TOKEN_FOLDER } from './access';
import { createEngineRoutes } from './engine-routes';
import { redirect, sendFile, sendText } from './replies';
import type { ServedLogdir } from './served-logdir';
import type { TensorBoardSite } from './tensorboard-routes';

export interface Site extends AccessRules, TensorBoardSite {
  pageDirectory: string;
  /** Empty, or with a first slash and no last one. */
  pathPrefix: string;
  logdirs: Map<string, ServedLogdir>;
  service: EngineService;
  /** The query that opens the logdirs, without its `?`. */
  query: string;
}

export function createRoutes(site: Site): RequestListener {
  const sendPage = createPageRoutes(site.pageDirectory, site.windowTitle);
  const askEngine = createEngineRoutes(site.service, site.corsOrigins);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('Referrer-Policy', 'no-referrer');
    const url = request.url?.startsWith('/') ? parseUrl(`http://server${request.url}`) : undefined;
    if (!url) return sendText(response, 400, 'That is not a path.');

    const parts = url.pathname.split('/');
    const prefix = parts.splice(0, site.pathPrefix.split('/').length);
    const tokenInPath = site.token && parts[0]?.startsWith(TOKEN_FOLDER) ? parts.shift()?.slice(1) : undefined;
    const isForEngine = parts.length === 2 && parts[0] === ENGINE_FOLDER;
    if (!admit(request, response, url, site, isForEngine, tokenInPath)) return;
    if (decodePath(prefix.join('/')) !== decodePath(site.pathPrefix)) {
      return sendText(response, 404, `Rankboard is at ${site.pathPrefix}/`);
    }
    if (parts.length === 0) return redirect(response, `./${url.pathname.split('/').at(-1)}/${url.search}`);
    if (isForEngine) return askEngine(request, response, parts[1], url.searchParams);
    const path = `/${parts.join('/')}`;
    // Whoever comes through a tunnel types only the port, and a bookmark of TensorBoard names no logdir either.
    if (path === '/' && !url.searchParams.has('logdir')) {
      const lacking = site.query.split('&').filter((part) => part && !url.searchParams.has(part.split('=')[0]));
      if (lacking.length > 0) return redirect(response, `./?${lacking.join('&')}${url.search.replace('?', '&')}`);
    }
    if (parts[0] === 'data') {
      const { answerAsTensorBoard } = await import('./tensorboard-routes');
      return answerAsTensorBoard(response, parts.slice(1).join('/'), url.searchParams, site);
    }

    const [folder, key, ...segments] = parts.filter(Boolean).map(decodePath);
    const logdir = folder === LOGS_FOLDER ? site.logdirs.get(key) : undefined;
    if (logdir) return sendFromLogdir(request, response, logdir, segments.join('/'));
    return sendPage(request, response, path);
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

/** The built page, compressed. Its HTML gains the tags that tell it of this server's engine, and of its title. */
function createPageRoutes(
  directory: string,
  windowTitle: string,
): (request: IncomingMessage, response: ServerResponse, path: string) => Promise<void> {
  // `dev` reads the folder on each request, so that a rebuilt page is served whole.
  const sendAsset = sirv(directory, {
    dev: true,
    etag: true,
    // The build puts a gzipped copy beside each script.
    gzip: true,
    // The names of assets hold a hash of their content.
    setHeaders: (response, path) =>
      path.startsWith('/assets/') && response.setHeader('Cache-Control', 'private, max-age=31536000, immutable'),
  });
  const tags =
    `<meta name="${ENGINE_META}" content="${PROTOCOL_VERSION}" />` +
    (windowTitle && `<meta name="${TITLE_META}" content="${encodeURIComponent(windowTitle)}" />`);
  return async (request, response, path) => {
    if (/^\/(index(\.html)?)?$/.test(path)) {
      // The build lists the workspace's files as `data-rel` links, for a page that goes straight to the logs.
      const html = (await readFile(join(directory, 'index.html'), 'utf8')).replaceAll('<link data-rel=', '<link rel=');
      return sendText(response, 200, html.replace('</head>', () => `  ${tags}\n  </head>`).trimEnd(), 'text/html');
    }
    request.url = path;
    sendAsset(request, response, () => sendText(response, 404, 'Not found.'));
  };
}
