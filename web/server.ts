import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { watchTerminated } from '../client/terminated.ts';
import { PawlError } from '../domain/reasons.ts';
import { announce } from './address.ts';
import { createApp, type Inbox } from './app.ts';

const HOST = '127.0.0.1';
const USUAL_PORT = 7295;

export interface Listening {
  /** By default the usual one, or else any that is free. */
  port?: number;
  /** A container's published port does not arrive on its loopback. The inbox still answers only under that name. */
  listenAll?: boolean;
}

/** Serves the inbox on loopback, with a new token. */
export async function serveInbox(inbox: Omit<Inbox, 'token' | 'port'>, { port, listenAll }: Listening = {}) {
  const server = createServer();
  const listen = (on: number) => once(server.listen(on, listenAll ? '0.0.0.0' : HOST), 'listening');
  await listen(port ?? USUAL_PORT).catch((error) => {
    if (port === undefined) return listen(0);
    throw new PawlError('bad-input', `The inbox cannot listen on port ${port} (${error.code}). Choose another --port.`);
  });
  const own = { token: randomBytes(24).toString('hex'), port: (server.address() as AddressInfo).port };
  // The globals stay as they are: the worker's activities use them too.
  server.on('request', getRequestListener(createApp({ ...inbox, ...own }).fetch, { overrideGlobalObjects: false }));
  const address = `http://${HOST}:${own.port}/${own.token}/`;
  const announcement = await announce(inbox.home, address);
  const watch = watchTerminated(inbox);
  return {
    address,
    async [Symbol.asyncDispose]() {
      await using _announcement = announcement;
      await using _watch = watch;
      server.close().closeAllConnections();
    },
  };
}
