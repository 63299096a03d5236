import { once } from 'node:events';
import { type AddressInfo, connect, type ListenOptions, type LookupFunction, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** Connects to the first of these addresses that answers, and to no other: no name is resolved a second time. */
export async function connectTo(addresses: string[], port: number): Promise<Socket> {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  const lookup: LookupFunction = (_host, _options, done) => done(null, found);
  // A host that never answers must not keep the process alive after its client has gone.
  return connected(connect({ host: 'checked', port, lookup, autoSelectFamily: true, ...STREAMING }).unref());
}

/** Either side may finish sending first, and nothing is held back. */
export const STREAMING = { allowHalfOpen: true, noDelay: true };

/** A reset before the caller has taken the socket over only closes it. */
export async function connected(socket: Socket): Promise<Socket> {
  socket.on('error', () => {});
  await once(socket, 'connect');
  return socket;
}

function pipe(from: Duplex, to: Duplex) {
  from.pipe(to);
  from.on('error', () => to.destroy());
  from.on('close', () => from.readableEnded || to.destroy());
}

/** Joins a client to a connection that is being made. A failure on one side ends the other. */
export async function splice(client: Duplex, connecting: Promise<Duplex>) {
  client.on('error', () => client.destroy());
  const server = await connecting.catch(() => undefined);
  if (!server || server.destroyed || client.destroyed) {
    client.destroy();
    server?.destroy();
    return;
  }
  pipe(client, server);
  pipe(server, client);
}

/** Starts a server that takes its connections with it when it is disposed. */
export async function listen(server: Server, where: ListenOptions): Promise<AsyncDisposable> {
  const open = new Set<Socket>();
  server.maxConnections = 1024;
  server.on('connection', (socket) => open.add(socket.once('close', () => open.delete(socket))));
  await once(server.listen(where), 'listening');
  // A connection that cannot be accepted, as when descriptors run out, fails for its client alone.
  server.on('error', () => {});
  return {
    async [Symbol.asyncDispose]() {
      const closed = once(server, 'close');
      server.close();
      for (const socket of open) socket.destroy();
      await closed;
    },
  };
}

/** The same, on a free port of this machine's loopback. */
export async function listenOnLoopback(server: Server) {
  const listening = await listen(server, { host: '127.0.0.1', port: 0 });
  const { port } = server.address() as AddressInfo;
  return { ...listening, port, origin: `http://127.0.0.1:${port}` };
}
