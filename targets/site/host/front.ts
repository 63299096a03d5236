import { createServer as createPlainServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createServer as createTlsServer } from 'node:https';
import type { Server } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { TLSSocket } from 'node:tls';
import type { HostConfig } from '../../../config/lighthouse.ts';
import type { Certificate } from './certificate.ts';
import type { Link } from './link.ts';
import { type Answerer, type Ask, discard, HOP_BY_HOP, withoutHeaders } from './messages.ts';

type Request = IncomingMessage | Http2ServerRequest;
type Response = ServerResponse | Http2ServerResponse;
type Listener = (request: Request, response: Response) => void;
type Protocol = Pick<HostConfig, 'https' | 'http2'>;

const LARGEST_UPLOAD = 32e6;

/** Each visit has a fresh profile, so these could only send a browser past pawl, or to a port that has no TLS. */
const NOT_PASSED_ON = /^(alt-svc|strict-transport-security|nel|report-to)$/;

export async function readAtMost(stream: AsyncIterable<Buffer>, bytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > bytes) throw new Error(`It is larger than ${bytes / 1e6} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function urlOf({ url = '/', headers, socket }: Request): URL | null {
  const scheme = (socket as TLSSocket).encrypted ? 'https' : 'http';
  // A proxy is given the whole address.
  return URL.parse(url.startsWith('/') ? `${scheme}://${headers[':authority'] ?? headers.host}${url}` : url);
}

async function askOf(request: Request): Promise<Ask> {
  const { method = 'GET', headers } = request;
  const url = urlOf(request);
  if (!url) throw new Error('The request has no address.');
  const body = await readAtMost(request, LARGEST_UPLOAD);
  return { method, url, headers: withoutHeaders(headers, HOP_BY_HOP), body };
}

/** A server's request listener, which sends each answer over the link. */
export function answering(answerer: Answerer, link: Link): Listener {
  async function respond(request: Request, response: Response) {
    const latency = link.latency();
    const answer = await answerer(await askOf(request));
    using _body = { [Symbol.dispose]: () => discard(answer) };
    const { status, headers, body = Buffer.alloc(0) } = answer;
    // Its failure is met when it is read.
    if (!Buffer.isBuffer(body)) body.on('error', () => {});
    await latency;
    (response as ServerResponse).writeHead(status, withoutHeaders(withoutHeaders(headers, HOP_BY_HOP), NOT_PASSED_ON));
    const isPicture = request.headers['sec-fetch-dest'] === 'image';
    if (request.method === 'HEAD') response.end();
    else await pipeline(link.carry(Buffer.isBuffer(body) ? [body] : body, { isPicture }), response);
  }
  return (request, response) => void respond(request, response).catch(() => response.destroy(new Error('No answer.')));
}

/** A server that speaks the host's protocol. It does not listen yet. */
export function createFront({ https, http2 }: Protocol, certificate: Certificate, listener: Listener): Server {
  if (!https) return createPlainServer({ noDelay: true }, listener);
  const options = { ...certificate, noDelay: true };
  if (!http2) return createTlsServer(options, listener);
  return createSecureServer({ ...options, allowHTTP1: true, maxSessionMemory: 200 }, listener);
}
