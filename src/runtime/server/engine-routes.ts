import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGzip, gunzip, gzip } from 'node:zlib';
import type { EngineService } from '../../engine/service/service';
import { isRequestName, parseMediaHandle, parseRequest } from '../../protocol/request-schemas';
import { PROTOCOL_VERSION, type Refusal, refusalOf, refuse } from '../../protocol/requests';
import { encodeReply, REPLY_TYPE, VERSION_HEADER } from '../../protocol/wire';
import { isFromAllowedPage } from './access';
import { sendText } from './replies';
import { RequestLimits } from './request-limits';

/** The limit on a request's body once unpacked. The ids of the most runs that a logdir may have fit twice over. */
const MAX_REQUEST_BYTES = 2 ** 25;
const MIN_PACKED_BYTES = 1024;
/** Higher levels take several times as long, for a few percent. */
const FAST = { level: 1 };

const STATUSES: Record<Refusal['kind'], number> = {
  'bad-request': 400,
  'other-version': 400,
  forbidden: 403,
  'unknown-logdir': 404,
  outdated: 409,
  forgotten: 409,
  busy: 429,
  failed: 500,
  unreachable: 502,
};

/** The protocol over HTTP: a POST to the request's name, and a GET for media. */
export function createEngineRoutes(
  service: EngineService,
  corsOrigins: readonly string[],
): (request: IncomingMessage, response: ServerResponse, name: string, query: URLSearchParams) => Promise<void> {
  const limits = new RequestLimits();

  async function answer(
    request: IncomingMessage,
    response: ServerResponse,
    name: string,
    query: URLSearchParams,
    signal: AbortSignal,
  ): Promise<void> {
    if (!isFromAllowedPage(request, corsOrigins))
      refuse('forbidden', 'Pages of other origins may not use this engine. See --cors.');
    if (name === 'media' && request.method !== 'POST') {
      limits.admit(response, 'query');
      return sendMedia(response, await service.media.read(parseMediaHandle(query), signal));
    }
    if (!isRequestName(name)) return sendText(response, 404, 'Not found.');
    if (request.method !== 'POST')
      return sendText(response.setHeader('Allow', 'POST'), 405, 'A query is sent by POST.');
    if ((request.headers[VERSION_HEADER.toLowerCase()] ?? `${PROTOCOL_VERSION}`) !== `${PROTOCOL_VERSION}`) {
      refuse('other-version', 'The server now runs another version of Rankboard.');
    }
    const isDownload = name === 'table' || name === 'snapshot' || name === 'artifact';
    limits.admit(response, isDownload ? 'download' : 'query');
    const json = await readJson(request, response);
    if (!isDownload)
      return sendReply(request, response, encodeReply(await service.ask(name, parseRequest(name, json), signal)));
    const chunks = Readable.from(await service.download(name, parseRequest(name, json), signal));
    // A snapshot can fail at its limit, or for want of files, and is small enough to be finished before the status is sent.
    return sendDownload(request, response, name === 'snapshot' ? Readable.from(await chunks.toArray()) : chunks);
  }

  return async (request, response, name, query) => {
    const controller = new AbortController();
    response.once('close', () => controller.abort());
    response.setHeader(VERSION_HEADER, PROTOCOL_VERSION).setHeader('Cache-Control', 'no-store');
    try {
      await answer(request, response, name, query, controller.signal);
    } catch (error) {
      if (response.headersSent || controller.signal.aborted) return void response.destroy();
      const refusal = refusalOf(error);
      if (refusal.kind === 'busy') response.setHeader('Retry-After', 1);
      sendText(
        response,
        response.statusCode === 413 ? 413 : STATUSES[refusal.kind],
        JSON.stringify(refusal),
        'application/json',
      );
    }
  };
}

async function readJson(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  // A page of another site can send any other type without the browser's CORS check.
  if (!request.headers['content-type']?.startsWith('application/json'))
    refuse('bad-request', 'The body must be application/json.');
  const refuseAsTooLarge = (): never => {
    response.setHeader('Connection', 'close').statusCode = 413;
    return refuse(
      'bad-request',
      `The request is over the limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB. Show fewer runs.`,
    );
  };
  if (Number(request.headers['content-length']) > MAX_REQUEST_BYTES) refuseAsTooLarge();
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((length += chunk.length) > MAX_REQUEST_BYTES) refuseAsTooLarge();
    chunks.push(chunk);
  }
  try {
    const body = Buffer.concat(chunks);
    const isPacked = request.headers['content-encoding'] === 'gzip';
    return JSON.parse(
      (isPacked ? await promisify(gunzip)(body, { maxOutputLength: MAX_REQUEST_BYTES }) : body).toString(),
    );
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') refuseAsTooLarge();
    return refuse('bad-request', 'The body is not JSON.');
  }
}

const takesGzip = ({ headers }: IncomingMessage): boolean => /\bgzip\b/.test(headers['accept-encoding'] ?? '');

async function sendReply(request: IncomingMessage, response: ServerResponse, bytes: Uint8Array): Promise<void> {
  const isPacked = bytes.length >= MIN_PACKED_BYTES && takesGzip(request);
  const body = isPacked ? await promisify(gzip)(bytes, FAST) : bytes;
  if (isPacked) response.setHeader('Content-Encoding', 'gzip');
  response.writeHead(200, { 'Content-Type': REPLY_TYPE, 'Content-Length': body.length }).end(body);
}

/** Bytes from logs are always sent as a download, so that none can run as a page of this origin. */
const AS_FILE = { 'Content-Type': 'application/octet-stream', 'Content-Disposition': 'attachment' };

function sendMedia(response: ServerResponse, bytes: Uint8Array): void {
  response
    .writeHead(200, {
      ...AS_FILE,
      'Content-Length': bytes.length,
      'Cache-Control': 'private, max-age=86400, immutable',
    })
    .end(bytes);
}

async function sendDownload(request: IncomingMessage, response: ServerResponse, chunks: Readable): Promise<void> {
  if (!takesGzip(request)) return pipeline(chunks, response.writeHead(200, AS_FILE));
  return pipeline(chunks, createGzip(FAST), response.writeHead(200, { ...AS_FILE, 'Content-Encoding': 'gzip' }));
}
