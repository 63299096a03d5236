import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import type { Duplex } from 'node:stream';
import { splice } from '../../../platform/confinement/sockets.ts';
import { type Answer, type Ask, HOP_BY_HOP, withoutHeaders } from './messages.ts';

export async function exchange(outgoing: ClientRequest, body: Buffer) {
  const [incoming] = (await once(outgoing.on('error', () => {}).end(body), 'response')) as [IncomingMessage];
  incoming.on('error', () => {});
  const status = incoming.statusCode as number;
  return { status, headers: withoutHeaders(incoming.headers, HOP_BY_HOP), body: incoming } satisfies Answer;
}

/** Sends a request over a connection of its own, which closes with the answer. */
export function forward({ method, url, headers, body }: Ask, connection: Duplex) {
  const outgoing = request({
    method,
    path: url.pathname + url.search,
    headers: { ...headers, host: url.host, connection: 'close' },
    createConnection: () => connection,
  });
  return exchange(outgoing, body);
}

type Opening = Pick<Ask, 'url' | 'headers'>;

/** Repeats a WebSocket's opening request on another connection, and then joins the two. */
export function joinWebSocket({ url, headers }: Opening, client: Duplex, head: Buffer, connecting: Promise<Duplex>) {
  const lines = Object.entries({ ...headers, host: url.host }).map((header) => header.join(': '));
  const opening = [`GET ${url.pathname}${url.search} HTTP/1.1`, ...lines, '', ''].join('\r\n');
  const opened = connecting.then((server) => {
    server.write(Buffer.concat([Buffer.from(opening), head]));
    return server;
  });
  return splice(client, opened);
}
