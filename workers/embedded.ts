import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PawlError } from '../domain/reasons.ts';
import { tail } from '../domain/text.ts';
import { assertRoom } from '../platform/disk.ts';
import { siblingModule } from '../platform/files.ts';
import { lock, tryLock } from '../platform/locks.ts';
import { openPorts, ownNetwork } from './ports.ts';
import { endOrphan, readServerInfo, type ServerInfo, serverFiles } from './server-files.ts';
import { ensureTemporalCli } from './temporal-cli.ts';

const WATCH_MS = 2000;

function isLocked(path: string): boolean {
  using free = tryLock(path, 'exclusive');
  return !free;
}

async function spawnKeeper(home: string) {
  const executable = resolve(await ensureTemporalCli(home));
  const wrapper = ownNetwork();
  using ports = await openPorts(home, wrapper.length > 0);
  const keeper = [
    process.execPath,
    siblingModule(import.meta.url, 'keeper'),
    home,
    executable,
    `${ports.descriptors.length}`,
  ];
  const [program = '', ...args] = [...wrapper, ...keeper];
  // In a session of its own: the server may have other users when this command gets its Ctrl-C.
  return spawn(program, args, {
    cwd: home,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc', ...ports.descriptors],
  });
}

async function startKeeper(home: string, onStart?: () => void) {
  const keeper = await spawnKeeper(home);
  onStart?.();
  const [answer] = await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  if (answer !== 'ready') {
    if (isLocked(serverFiles(home).keeper) && readServerInfo(home)) return;
    await assertRoom(home);
    const log = await readFile(serverFiles(home).log, 'utf8').catch(() => '');
    const why = tail(log.trim(), 1000) || 'It was killed.';
    const remedy = `If its database is damaged, move ${serverFiles(home).database} away. Results stay in the store.`;
    throw new PawlError('internal', `The embedded Temporal server did not start. ${why}\n${remedy}`);
  }
  keeper.disconnect();
  keeper.unref();
}

/** Starts the keeper again whenever it has been killed, until the signal comes. */
async function watchKeeper(home: string, signal: AbortSignal) {
  const files = serverFiles(home);
  while (!signal.aborted) {
    try {
      await sleep(WATCH_MS, undefined, { signal, ref: false });
      using door = tryLock(files.door, 'exclusive');
      if (door && !isLocked(files.keeper)) await startKeeper(home);
    } catch {
      // The next round tries again, and meanwhile the clients say that Temporal does not answer.
    }
  }
}

/** The embedded server of a `PAWL_HOME`: started for its first user, and stopped when its last one disposes of this. */
export async function useEmbeddedServer(
  home: string,
  onStart?: () => void,
): Promise<ServerInfo & { started: boolean } & AsyncDisposable> {
  const files = serverFiles(home);
  const readInfo = () => readServerInfo(home) as ServerInfo;
  using _door = await lock(files.door, 'exclusive');
  using opening = new DisposableStack();
  opening.use(await lock(files.users, 'shared'));
  const started = !isLocked(files.keeper);
  if (started) await startKeeper(home, onStart);
  const use = opening.move();
  const done = new AbortController();
  void watchKeeper(home, done.signal);
  return {
    ...readInfo(),
    started,
    async [Symbol.asyncDispose]() {
      done.abort();
      using _closing = await lock(files.door, 'exclusive');
      use[Symbol.dispose]();
      if (isLocked(files.users)) return;
      if (!isLocked(files.keeper)) return void endOrphan(home);
      process.kill(readInfo().keeperPid, 'SIGTERM');
      using _stopped = await lock(files.keeper, 'exclusive');
    },
  };
}
