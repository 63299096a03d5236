/** Runs inside a sandbox that has no network: joins its loopback ports to pawl's sockets, then starts the step. */
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { constants } from 'node:os';
import { connected, connectTo, listen, STREAMING, splice } from './sockets.ts';

export interface Routes {
  /** Ports inside that lead to a socket on which pawl listens. */
  outward: { host: string; port: number; path: string }[];
  /** A socket for pawl that leads to the step's server. */
  inward?: { path: string; port: number };
}

const [routes = '', program = '', ...args] = process.argv.slice(2);
const { outward, inward }: Routes = JSON.parse(routes);

for (const { host, port, path } of outward) {
  const server = createServer(STREAMING, (client) => splice(client, connected(connect({ path, ...STREAMING }))));
  await listen(server, { host, port }).catch((error: NodeJS.ErrnoException) => {
    // Not every machine has IPv6.
    if (host !== '::1') throw new Error(`pawl cannot offer the endpoint on port ${port} to this step: ${error.code}`);
  });
}
if (inward) {
  const server = createServer(STREAMING, (client) => splice(client, connectTo(['127.0.0.1', '::1'], inward.port)));
  await listen(server, { path: inward.path });
}

spawn(program, args, { stdio: 'inherit' }).on('exit', (code, signal) =>
  process.exit(signal ? 128 + constants.signals[signal] : code),
);
