// Which files a step read is told by their access times. That needs no tracer, and works for any program.

import { type BigIntStats, constants, lstatSync, lutimesSync } from 'node:fs';
import { copyFile, mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { unlessThrown } from '../errors.ts';
import { removeTree } from '../files.ts';

/** Longer than a tick of the clock that file systems use. */
const TICK_MS = 20;
const STATS_AT_ONCE = 2000;

/** What leaves a trace on a file system: every read; all but a copy that shares its blocks; or, as with `noatime`, none. */
export type Visibility = 'all' | 'all-but-clones' | 'none';

/** What became of a path. One that was only linked or given new times counts as read. */
export type Use = 'untouched' | 'read' | 'written';

const statOf = (path: string) => unlessThrown(() => lstatSync(path, { bigint: true, throwIfNoEntry: false }));

/** By default Linux notes only the first read after a change, so an earlier one is taken back. */
function forgetReads(path: string) {
  const found = statOf(path);
  if (!found || found.atimeNs < found.mtimeNs) return found;
  lutimesSync(path, 0, found.mtime);
  return statOf(path);
}

function useOf(before?: BigIntStats, after?: BigIntStats): Use {
  // It has a name that is not UTF-8, so nothing is known of it.
  if (!before) return 'read';
  if (after?.ino !== before.ino) return 'written';
  if (before.isDirectory()) return after.atimeNs === before.atimeNs ? 'untouched' : 'read';
  if (after.mtimeNs !== before.mtimeNs || after.size !== before.size || after.mode !== before.mode) return 'written';
  return after.atimeNs === before.atimeNs && after.ctimeNs === before.ctimeNs ? 'untouched' : 'read';
}

/** Blocking calls are several times faster, and the pauses let the worker send its heartbeats. */
async function statAll(root: string, paths: string[], look: typeof statOf) {
  const found = [];
  for (const path of paths) if (found.push(look(join(root, path))) % STATS_AT_ONCE === 0) await setImmediate();
  return found;
}

/** Does the work, and tells what it did with each of these paths. To read a folder is to list it. */
export async function watch(root: string, paths: string[], work: () => Promise<unknown>) {
  const before = await statAll(root, paths, forgetReads);
  await sleep(TICK_MS);
  await work();
  const after = await statAll(root, paths, statOf);
  return paths.map((path, at) => ({ path, use: useOf(before[at], after[at]), size: Number(before[at]?.size ?? 0) }));
}

/** Tries what the file system of this folder shows. */
export async function visibilityIn(parent: string): Promise<Visibility> {
  await using cleanup = new AsyncDisposableStack();
  const dir = cleanup.adopt(await mkdtemp(join(parent, 'probe-')), removeTree);
  for (const name of ['read', 'cloned']) await writeFile(join(dir, name), name);
  const [folder, read, cloned] = await watch(dir, ['.', 'read', 'cloned'], async () => {
    await readdir(dir);
    await readFile(join(dir, 'read'));
    await copyFile(join(dir, 'cloned'), join(dir, 'clone'), constants.COPYFILE_FICLONE);
  });
  if (folder?.use !== 'read' || read?.use !== 'read') return 'none';
  return cloned?.use === 'read' ? 'all' : 'all-but-clones';
}
