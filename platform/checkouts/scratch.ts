import { randomUUID } from 'node:crypto';
import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { removeTree, unlessMissing } from '../files.ts';
import { lock, tryLock } from '../locks.ts';

const sweepingLock = (home: string) => lock(join(home, 'locks', 'work'), 'exclusive');

/** Clears away the checkouts and temp files of processes that have died. */
export async function sweepScratch(home: string): Promise<void> {
  const root = join(home, 'work');
  using _sweeping = await sweepingLock(home);
  for (const name of (await unlessMissing(readdir(root))) ?? []) {
    using abandoned = tryLock(join(root, name, 'owner'), 'exclusive');
    if (abandoned) await removeTree(join(root, name));
  }
}

/** A folder for this process's checkouts and temp files. */
export async function claimScratch(home: string): Promise<{ dir: string } & AsyncDisposable> {
  await sweepScratch(home);
  // Until it has its owner, a sweep would take the new folder for an abandoned one.
  using _noSweep = await sweepingLock(home);
  const dir = join(home, 'work', randomUUID().slice(0, 8));
  const owner = await lock(join(dir, 'owner'), 'exclusive');
  return {
    dir,
    async [Symbol.asyncDispose]() {
      using _owner = owner;
      await removeTree(dir);
    },
  };
}

/** Marks a moment, to ask later what has changed since. It goes by inode change times, which no program can set back. */
export const stampAt = (file: string) => ({
  set: () => writeFile(file, randomUUID()),
  /** Undefined if that cannot be told, as when a path is gone or unreadable. */
  async changed(cwd: string, paths: string[], ignored: string[] = []): Promise<string[] | undefined> {
    const skip = ignored.flatMap((path) => ['-path', `./${path}`, '-prune', '-o']);
    const args = [...paths.map((path) => `./${path}`), ...skip, '-cnewer', file, '-print0'];
    const { stdout, failed } = await execa('find', args, { cwd, reject: false });
    const found = stdout.split('\0').slice(0, -1);
    return failed ? undefined : found.map((path) => path.slice('./'.length));
  },
});
