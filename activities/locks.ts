import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { PawlError } from '../domain/reasons.ts';
import type { Machine } from './run.ts';

type Mode = 'shared' | 'exclusive';

const SQLITE_BUSY = 5;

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

export async function lock(path: string, mode: Mode, signal?: AbortSignal): Promise<Disposable> {
  for (;;) {
    const held = tryLock(path, mode);
    if (held) return held;
    await sleep(20, undefined, { signal });
  }
}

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

/** `dir` holds the locks that all of this machine's workers share. */
export function machineLocks(dir: string): Machine {
  // Whoever waits holds the door, so a stream of builds cannot starve a measurement.
  const enter = (mode: Mode) => async (signal?: AbortSignal) => {
    using _door = await lock(join(dir, 'door'), 'exclusive', signal);
    return await lock(join(dir, 'machine'), mode, signal);
  };
  return { quiet: enter('exclusive'), busy: enter('shared') };
}
