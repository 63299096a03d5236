import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { PawlError } from '../domain/reasons.ts';

type Mode = 'shared' | 'exclusive';

const SQLITE_BUSY = 5;
/** Shorter waits are part of any run. */
const LONG_WAIT_MS = 5000;
const HOLDERS_SHOWN = 3;

/** On whose behalf locks are taken, and who hears if that takes long. */
interface Waiter {
  run?: string;
  /** Called every few seconds while a wait lasts. */
  onWait(wait: { what: string; ms: number }): unknown;
}

const waiters = new AsyncLocalStorage<Waiter>();

/** Has every long wait for a lock in `work` reported. */
export const reportingWaits = <Value>(waiter: Waiter, work: () => Value): Value => waiters.run(waiter, work);

/**
 * A lock among processes, or undefined if it is taken. It is an open SQLite transaction, because that is Node's one
 * way to a lock of the kernel's: it can be shared, and it never outlives its holder.
 */
export function tryLock(path: string, mode: Mode): Disposable | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = new DatabaseSync(path);
  try {
    database.exec(
      mode === 'shared' ? 'BEGIN; SELECT 1 FROM sqlite_schema' : 'PRAGMA journal_mode=MEMORY; BEGIN EXCLUSIVE',
    );
    return database;
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

/** `describe` says what a wait of that length is for, if it is worth a word. */
async function waitForLock(
  path: string,
  mode: Mode,
  signal: AbortSignal | undefined,
  describe: (ms: number) => string | undefined,
) {
  const began = performance.now();
  for (let due = LONG_WAIT_MS; ; await sleep(20, undefined, { signal })) {
    const taken = tryLock(path, mode);
    if (taken) return taken;
    const ms = performance.now() - began;
    if (ms < due) continue;
    due = ms + LONG_WAIT_MS;
    const what = describe(ms);
    if (what) await waiters.getStore()?.onWait({ what, ms });
  }
}

/** The steps of a run may well wait a minute for each other, as for its dependencies. */
export const lock = (path: string, mode: Mode, signal?: AbortSignal): Promise<Disposable> =>
  waitForLock(path, mode, signal, (ms) =>
    ms < 60_000 && waiters.getStore()?.run ? undefined : `the lock ${path}, which another step or command holds`,
  );

/** A folder for locks, once it is known to take them. */
export function checkedLockDir(dir: string): string {
  try {
    tryLock(join(dir, 'probe'), 'exclusive')?.[Symbol.dispose]();
    return dir;
  } catch (error) {
    const cause = (error as Error).message;
    throw new PawlError(
      'bad-config',
      `pawl cannot keep locks in ${dir} (${cause}). Set PAWL_LOCKS to a local folder that it may write.`,
    );
  }
}

/** Tells waiters who is in their way. The sign is a lock itself, so that of a killed process is known for stale. */
function putUpSign(dir: string): Disposable {
  const path = join(dir, `${randomUUID().slice(0, 8)} ${process.pid} ${waiters.getStore()?.run ?? ''}`);
  const taken = tryLock(path, 'exclusive');
  return {
    [Symbol.dispose]() {
      using _taken = taken;
      rmSync(path, { force: true });
    },
  };
}

/** Who has a sign up, apart from the run that asks. Undefined if that run is only waiting for itself. */
function readSigns(dir: string): string[] | undefined {
  const own = `${process.pid} ${waiters.getStore()?.run ?? ''}`;
  const holders = new Set<string>();
  for (const name of readdirSync(dir)) {
    using stale = tryLock(join(dir, name), 'exclusive');
    if (stale) rmSync(join(dir, name), { force: true });
    else holders.add(name.slice(name.indexOf(' ') + 1));
  }
  if (holders.delete(own) && holders.size === 0) return undefined;
  return [...holders]
    .sort()
    .map((holder) =>
      holder.replace(/^(\d+) (.*)$/, (_, pid, run) => `${run ? `the run ${run} in ` : ''}process ${pid}`),
    );
}

/** Keeps measurements apart from all other heavy work, across pawl's processes. Neither lock can be nested. */
export interface Machine {
  /** For a measurement: waits until nothing else is busy, and holds the rest back until disposed. */
  quiet(signal?: AbortSignal): Promise<Disposable>;
  /** For heavy work that may share the machine with other heavy work. */
  busy(signal?: AbortSignal): Promise<Disposable>;
}

/** `dir` holds the locks that all of this machine's workers share. */
export function machineLocks(dir: string): Machine {
  const signs = join(dir, 'holders');
  mkdirSync(signs, { recursive: true, mode: 0o700 });
  function describe() {
    const holders = readSigns(signs)?.slice(0, HOLDERS_SHOWN);
    return (
      holders &&
      `the machine's lock, which keeps measurements undisturbed. It is held by ${holders.join(', ') || 'another pawl'}`
    );
  }
  // Whoever waits holds the door, so a stream of builds cannot starve a measurement.
  const enter = (mode: Mode) => async (signal?: AbortSignal) => {
    using _door = await waitForLock(join(dir, 'door'), 'exclusive', signal, describe);
    using taken = new DisposableStack();
    taken.use(putUpSign(signs));
    taken.use(await waitForLock(join(dir, 'machine'), mode, signal, describe));
    return taken.move();
  };
  return { quiet: enter('exclusive'), busy: enter('shared') };
}
