import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree, unlessMissing } from '../files.ts';
import { tryLock } from '../locks.ts';

const PREFIX = 'pawl-browser-';
/** Chrome puts a socket below its temp folder, and dies if that path passes 107 bytes. */
const LONGEST_TMPDIR = 40;
/** A younger folder may not have its owner yet. */
const YOUNGEST_SWEPT_MS = 2000;

const root = () => (tmpdir().length > LONGEST_TMPDIR ? '/tmp' : tmpdir());
const own = (home: string) => tryLock(join(home, 'owner'), 'exclusive');

export const newBrowserHome = () => join(root(), PREFIX + randomBytes(4).toString('hex'));

/** Makes the folder, and marks it as in use until this is disposed or the process dies. */
export function occupy(home: string): Disposable | undefined {
  mkdirSync(home, { mode: 0o700 });
  return own(home);
}

/** Removes the profiles of browsers that were killed together with their sweepers. One may hold a login. */
export async function sweepBrowserHomes(): Promise<void> {
  const names = (await unlessMissing(readdir(root()))) ?? [];
  for (const home of names.filter((name) => name.startsWith(PREFIX)).map((name) => join(root(), name))) {
    const found = await unlessMissing(lstat(home));
    if (!found?.isDirectory() || found.uid !== process.getuid?.()) continue;
    if (Date.now() - found.birthtimeMs < YOUNGEST_SWEPT_MS) continue;
    // Its own sweeper may be removing it just now.
    using abandoned = await Promise.try(own, home).catch(() => undefined);
    if (abandoned) await removeTree(home);
  }
}
