import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { siblingModule } from '../activities/files.ts';
import { lock, tryLock } from '../activities/locks.ts';
import { PawlError } from '../domain/reasons.ts';
import { tail } from '../domain/text.ts';
import { type ServerInfo, serverFiles } from './server-files.ts';
import { ensureTemporalCli } from './temporal-cli.ts';

function isHeld(path: string): boolean {
  using free = tryLock(path, 'exclusive');
  return !free;
}

async function startKeeper(home: string, onStart?: () => void) {
  const args = [home, await ensureTemporalCli(home)];
  // In a session of its own: the server may have other users when this command gets its Ctrl-C.
  const keeper = fork(siblingModule(import.meta.url, 'keeper'), args, {
    detached: true,
    stdio: 'ignore',
    execArgv: [],
  });
  onStart?.();
  const [answer] = await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  if (answer !== 'ready') {
    const log = await readFile(serverFiles(home).log, 'utf8').catch(() => '');
    throw new PawlError('internal', `The embedded Temporal server did not start. ${tail(log.trim(), 1000)}`);
  }
  keeper.disconnect();
  keeper.unref();
}

/** The embedded server of a `PAWL_HOME`: started for its first user, and stopped when its last one disposes of this. */
export async function useEmbeddedServer(
  home: string,
  onStart?: () => void,
): Promise<ServerInfo & { started: boolean } & AsyncDisposable> {
  const files = serverFiles(home);
  const readInfo = async (): Promise<ServerInfo> => JSON.parse(await readFile(files.info, 'utf8'));
  using _door = await lock(files.door, 'exclusive');
  const use = await lock(files.users, 'shared');
  const started = !isHeld(files.keeper);
  if (started) await startKeeper(home, onStart);
  return {
    ...(await readInfo()),
    started,
    async [Symbol.asyncDispose]() {
      using _closing = await lock(files.door, 'exclusive');
      use[Symbol.dispose]();
      if (isHeld(files.users) || !isHeld(files.keeper)) return;
      process.kill((await readInfo()).keeperPid, 'SIGTERM');
      using _stopped = await lock(files.keeper, 'exclusive');
    },
  };
}
