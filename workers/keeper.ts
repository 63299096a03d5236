// The process that runs the embedded Temporal server for as long as any pawl command uses it, and passes connections on
// to it. It restarts a server that dies, and stops it when the last user has gone, even one that was killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { SEARCH_ATTRIBUTES } from '../domain/queues.ts';
import { connectTo, STREAMING, splice } from '../platform/confinement/sockets.ts';
import { lock, tryLock } from '../platform/locks.ts';
import { createGuard, HOST, hiddenPlace } from './guard.ts';
import { isFromOwner } from './ports.ts';
import { type ServerInfo, serverFiles } from './server-files.ts';

const MOST_FAILED_STARTS = 3;
const LONGEST_START_MS = 60_000;
const LONGEST_LOCK_MS = 5000;

const [home = '', executable = '', handed] = process.argv.slice(2);
/** The descriptors of `openPorts`, which follow the standard ones and the line to the parent. */
const [grpcPort = 0, uiPort = 0, ...tables] = Array.from({ length: Number(handed) }, (_, index) => 4 + index);
const files = serverFiles(home);
const log = openSync(files.log, 'w');

const findPlaces = async () => ({ port: await getPort({ host: HOST }), ui: await hiddenPlace() });

/** Serves a port that the keeper was handed. Resolves to its address. */
async function serve(front: Server, fd: number): Promise<string> {
  if (tables.length > 0)
    front.prependListener('connection', (peer: Socket) => isFromOwner(peer, tables) || peer.destroy());
  await once(front.listen({ fd }), 'listening');
  return `${HOST}:${(front.address() as AddressInfo).port}`;
}

/** Resolves to whether the server came up. */
async function start(): Promise<boolean> {
  hidden = await findPlaces();
  const { port, ui } = hidden;
  const args = [
    ...['server', 'start-dev', '--disable-config-file', '--log-level', 'error', '--db-filename', files.database],
    ...['--ip', HOST, '--port', String(port), '--ui-ip', ui.host, '--ui-port', String(ui.port)],
    // The HTTP API cannot be switched off, so it answers only to a name that nobody has.
    ...['--dynamic-config-value', `frontend.httpAllowedHosts=["${randomUUID()}.invalid"]`],
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    // The default of 20 polls a second makes up half of an activity's latency.
    ...['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
  ];
  // SQLite has one writer, so further threads and frequent collections would only take time from measurements.
  const runtime = { GOGC: '300', GOMAXPROCS: '1' };
  const env = { HOME: home, USER: 'pawl', TEMPORAL_VERSION_CHECK_DISABLED: '1', ...runtime };
  // It holds the keeper's ports too, so that no other server takes them if the keeper is killed.
  server = spawn(executable, args, { env, stdio: ['ignore', 'pipe', log, grpcPort, uiPort] });
  const info: ServerInfo = {
    ...addresses,
    isPrivate: tables.length > 0,
    keeperPid: process.pid,
    serverPid: server.pid,
  };
  writeFileSync(`${files.info}.new`, JSON.stringify(info));
  renameSync(`${files.info}.new`, files.info);
  const hung = server;
  using _deadline = setTimeout(() => hung.kill('SIGKILL'), LONGEST_START_MS);
  for await (const line of createInterface(server.stdout as NodeJS.ReadableStream))
    if (line.endsWith(`:${port}`)) return true;
  return false;
}

const isAlive = () => server?.exitCode === null && server.signalCode === null;

/** The database is safe at any moment, and an orderly stop takes seconds. */
async function stop(): Promise<never> {
  if (server && isAlive() && server.kill('SIGKILL')) await once(server, 'exit');
  rmSync(files.info, { force: true });
  process.exit(0);
}

let server: ChildProcess | undefined;
let hidden = await findPlaces();
// A command that was killed may have started a keeper just before this one.
using _keeper = await lock(files.keeper, 'exclusive', AbortSignal.timeout(LONGEST_LOCK_MS));
process.on('SIGTERM', stop);

const relay = createServer(STREAMING, (client) => splice(client, connectTo([HOST], hidden.port)));
const guard = createGuard(
  () => hidden.ui,
  (name) => name === HOST || name === 'localhost',
);
const addresses = { address: await serve(relay, grpcPort), ui: `http://${await serve(guard, uiPort)}` };
// Without a network of its own, another program may take a port between the look and the start.
for (let failures = 1; !(await start()); failures++) if (failures === MOST_FAILED_STARTS) process.exit(1);
if (process.connected) process.send?.('ready');

for (;;) {
  await sleep(500);
  {
    using door = tryLock(files.door, 'exclusive');
    using unused = door && tryLock(files.users, 'exclusive');
    if (unused) await stop();
  }
  // A start that fails, as on a full disk, is tried again.
  if (!isAlive()) await start().catch(() => {});
}
