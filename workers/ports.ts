// The embedded server asks nobody who they are, on any of its ports. So its keeper runs in a network of its own, and is
// handed two ports of the machine's, on which it lets in only this user and root.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { findTool } from '../platform/tools.ts';
import { HOST } from './guard.ts';
import { endOrphan, readServerInfo } from './server-files.ts';

const USUAL_PORTS = { address: 7233, ui: 8233 };
/** The kernel's lists of connections. An open one stays that of the network, and of the users, of whoever opened it. */
const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
/** `HOST`, as those lists spell it. */
const LISTED_HOST = '0100007F';

/** What starts a program in a network of its own. Empty where there is no bubblewrap that works. */
export function ownNetwork(): string[] {
  const bwrap = findTool('bwrap');
  const args = ['--dev-bind', '/', '/', '--unshare-net'];
  return bwrap && spawnSync(bwrap, [...args, '/bin/sh', '-c', ':']).status === 0 ? [bwrap, ...args] : [];
}

/** On this port, or on a free one if it is still taken after so many tries. */
async function listen(port: number, tries: number): Promise<Server> {
  const server = createServer((early) => early.destroy());
  try {
    await once(server.listen(tries > 0 ? port : 0, HOST), 'listening');
    return server;
  } catch (error) {
    if (tries === 0) throw error;
    return tries > 1 ? sleep(50).then(() => listen(port, tries - 1)) : listen(port, 0);
  }
}

/** Node has no other way to hand a listening socket to a program that it starts. */
const descriptorOf = (server: Server) => (server as Server & { _handle: { fd: number } })._handle.fd;

/** What a new keeper is handed: the ports for gRPC and the UI, and with `isPrivate` the lists of connections. */
export async function openPorts(home: string, isPrivate: boolean) {
  // After a keeper was killed, its users still look on its ports. Its server holds them until a moment after its death.
  const last = readServerInfo(home);
  while (endOrphan(home)) await sleep(20);
  const servers = await Promise.all(
    (['address', 'ui'] as const).map((name) =>
      last ? listen(Number(last[name].split(':').at(-1)), 100) : listen(USUAL_PORTS[name], 1),
    ),
  );
  const tables = isPrivate ? TABLES.filter((path) => existsSync(path)).map((path) => openSync(path, 'r')) : [];
  return {
    descriptors: [...servers.map(descriptorOf), ...tables],
    [Symbol.dispose]() {
      for (const server of servers) server.close();
      for (const table of tables) closeSync(table);
    },
  };
}

function readTable(fd: number): string {
  const chunk = Buffer.allocUnsafe(65_536);
  for (let text = ''; ; ) {
    const length = readSync(fd, chunk, 0, chunk.length, text.length);
    if (length === 0) return text;
    text += chunk.toString('latin1', 0, length);
  }
}

/** Whether the other end of a connection is a program of this user's, or of root's. */
export function isFromOwner({ remoteAddress, remotePort = 0, localPort = 0 }: Socket, tables: number[]): boolean {
  const end = (port: number) => `\\w*${LISTED_HOST}:${port.toString(16).padStart(4, '0')}`;
  // Only while it is established, which is state 01: a socket that has been closed is listed as root's.
  const row = new RegExp(`: ${end(remotePort)} ${end(localPort)} 01 \\S+ \\S+ \\S+ +(\\d+) `, 'i');
  // A list that changes while it is read may skip a row.
  for (const table of remoteAddress === HOST ? [...tables, ...tables, ...tables] : []) {
    const user = row.exec(readTable(table))?.[1];
    if (user) return [0, process.getuid?.()].includes(Number(user));
  }
  return false;
}
