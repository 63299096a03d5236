// The process that runs the embedded Temporal server for as long as any pawl command uses it. It restarts a server
// that dies, and stops it when the last user has gone, even one that was killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { SEARCH_ATTRIBUTES } from '../domain/queues.ts';
import { lock, tryLock } from '../platform/locks.ts';
import { endOrphan, readServerInfo, type ServerInfo, serverFiles } from './server-files.ts';
import { guardUi, hiddenPlace } from './ui-guard.ts';

const HOST = '127.0.0.1';
const USUAL_PORT = 7233;
const USUAL_UI_PORT = 8233;
const MOST_FAILED_STARTS = 3;
const LONGEST_START_MS = 60_000;
const LONGEST_LOCK_MS = 5000;

const [home = '', executable = ''] = process.argv.slice(2);
const files = serverFiles(home);
const log = openSync(files.log, 'w');

const portOf = (address: string) => Number(address.split(':').at(-1));

/**
 * While the server restarts, its port is free for a moment, and the keeper of another `PAWL_HOME` must not take it
 * then. So each keeper also holds the UDP port of that number. False if another does.
 */
const claim = (port: number) =>
  once(createSocket('udp4').bind(port, HOST), 'listening').then(
    () => true,
    () => false,
  );

async function freePort(usual?: number): Promise<number> {
  const port = await getPort({ host: HOST, port: usual });
  return (await claim(port)) ? port : freePort();
}

/** A server that was killed keeps its port for a moment after it has lost its name. */
async function untilClosed(port: number) {
  for (let looks = 0; looks < 100; looks++, await sleep(50)) {
    const socket = connect(port, HOST);
    if (!(await once(socket, 'connect').catch(() => undefined))) return;
    socket.destroy();
  }
}

/** Ends the server of a keeper that was killed, and takes over its port, since its users still look there. */
async function inheritPort(last: ServerInfo) {
  const port = portOf(last.address);
  const isOurs = await claim(port);
  while (endOrphan(home)) await sleep(20);
  if (!isOurs) return undefined;
  await untilClosed(port);
  return port;
}

/** Resolves to whether the server came up. */
async function start(port: number): Promise<boolean> {
  hiddenUi = await hiddenPlace();
  const args = [
    ...['server', 'start-dev', '--disable-config-file', '--log-level', 'error', '--db-filename', files.database],
    ...['--ip', HOST, '--port', String(port), '--ui-ip', hiddenUi.host, '--ui-port', String(hiddenUi.port)],
    // The HTTP API cannot be switched off, so it answers only to a name that nobody has.
    ...['--dynamic-config-value', `frontend.httpAllowedHosts=["${randomUUID()}.invalid"]`],
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    // The default of 20 polls a second makes up half of an activity's latency.
    ...['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
  ];
  const env = { HOME: home, USER: 'pawl', TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  server = spawn(executable, args, { env, stdio: ['ignore', 'pipe', log] });
  const info: ServerInfo = {
    address: `${HOST}:${port}`,
    ui,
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
let hiddenUi = await hiddenPlace();
// A command that was killed may have started a keeper just before this one.
using _keeper = await lock(files.keeper, 'exclusive', AbortSignal.timeout(LONGEST_LOCK_MS));
process.on('SIGTERM', stop);

const last = readServerInfo(home);
let port = (last && (await inheritPort(last))) ?? (await freePort(USUAL_PORT));
const ui = await guardUi(last ? portOf(last.ui) : USUAL_UI_PORT, () => hiddenUi);
// Another program may take a port between the look and the start.
for (let failures = 1; !(await start(port)); failures++) {
  if (failures === MOST_FAILED_STARTS) process.exit(1);
  port = await freePort(USUAL_PORT);
}
if (process.connected) process.send?.('ready');

for (;;) {
  await sleep(500);
  {
    using door = tryLock(files.door, 'exclusive');
    using unused = door && tryLock(files.users, 'exclusive');
    if (unused) await stop();
  }
  // A start that fails, as on a full disk, is tried again.
  if (!isAlive()) await start(port).catch(() => {});
}
