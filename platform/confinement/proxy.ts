import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import { type Duplex, finished } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { targetOf } from './addresses.ts';
import { type Access, askUpstream, dial, Refusal, routeTo } from './network.ts';
import { connectTo, splice } from './sockets.ts';

/** Tells a program why its request was refused or failed. */
function explain(client: Duplex, error: Error) {
  const status = error instanceof Refusal ? '403 Refused by pawl' : '502 Bad Gateway';
  client.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-type: text/plain\r\n\r\n${error.message}\n`);
}

/** An HTTP proxy that connects only where `access` allows. */
export function createProxy(access: Access): Server {
  async function forward(incoming: IncomingMessage, response: ServerResponse) {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Refusal(`pawl's proxy takes ${url.protocol} only through CONNECT.`);
    const target = targetOf(url.href);
    const route = await routeTo(target, 'http', access);
    const { method } = incoming;
    const { 'proxy-authorization': _login, 'proxy-connection': _hop, ...sent } = incoming.headers;
    const headers = { ...sent, host: url.host, connection: 'close' };
    const socket = 'addresses' in route ? await connectTo(route.addresses, target.port) : undefined;
    const outgoing =
      'upstream' in route
        ? askUpstream(route.upstream, method, url.href, headers)
        : request({ method, path: url.pathname + url.search, headers, createConnection: () => socket });
    finished(response, () => outgoing.destroy());
    outgoing.on('error', () => response.headersSent && response.destroy());
    const [answer] = await once(incoming.pipe(outgoing), 'response');
    await pipeline(answer, response.writeHead(answer.statusCode, answer.rawHeaders));
  }

  async function tunnel({ url }: IncomingMessage, client: Duplex, head: Buffer) {
    const server = await dial(targetOf(`https://${url}`), access);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    await splice(client, Promise.resolve(server));
  }

  return createServer({ requestTimeout: 0 })
    .on('request', (incoming, response) =>
      forward(incoming, response).catch((error) =>
        response.headersSent ? incoming.socket.destroy() : explain(incoming.socket, error),
      ),
    )
    .on('connect', (incoming, client, head) => {
      client.on('error', () => client.destroy());
      tunnel(incoming, client, head).catch((error) => explain(client, error));
    });
}
