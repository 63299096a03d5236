// Each sample starts from the files as they were built. A step's home and temp folder are new anyway.

import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { removeInside } from '../../../platform/checkouts/copied.ts';
import { copyFiles } from '../../../platform/checkouts/dependencies.ts';
import { stampAt } from '../../../platform/checkouts/scratch.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { removeTree } from '../../../platform/files.ts';
import { BuildSpoilt } from '../../../platform/plugins/target.ts';
import { IS_A_TEST, scopeObjection } from '../../../platform/protected.ts';
import type { Run } from '../../../platform/runs/run.ts';

/** Go and pytest keep benchmarks in test files, to which a candidate may add lines. They are run as the start has them. */
export async function restoreBenchmarks(run: Run, { commit, root, dir }: Checkout) {
  if (commit === run.start) return;
  const objection = scopeObjection(run.config);
  for (const path of await run.changedPaths(run.start, commit)) {
    if (!/\.(go|py)$/.test(path) || objection(path) !== IS_A_TEST) continue;
    const original = await run.readFile(run.start, path);
    await removeInside(root, join(dir, path));
    if (!original) continue;
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), original);
  }
}

/** Whether each path is a folder, parents first. It follows no link, and passes over what it cannot read. */
async function listing(root: string): Promise<Map<string, boolean>> {
  async function find(...test: string[]) {
    const found = await execa('find', ['.', '-mindepth', '1', ...test, '-print0'], { cwd: root, reject: false });
    if (found.exitCode === undefined) throw new Error(found.shortMessage);
    return found.stdout
      .split('\0')
      .slice(0, -1)
      .map((path) => path.slice('./'.length));
  }
  const [folders, files] = await Promise.all([find('-type', 'd'), find('!', '-type', 'd')]);
  return new Map([...folders.map((path) => [path, true] as const), ...files.map((path) => [path, false] as const)]);
}

/**
 * Few benchmarks overwrite a file, and a build may take gigabytes. So it is copied only once this commit's benchmark,
 * or the start's, is known to do that; the first time, the measurement begins again on a new build.
 */
export async function keepAsBuilt(run: Run, { commit, root }: Checkout) {
  const overwritesKey = (of: string) => run.key('measurements', of, 'overwrites');
  const home = join(run.scratch, `built-${randomUUID().slice(0, 8)}`);
  const [copy, stamp] = [join(home, 'copy'), stampAt(join(home, 'stamp'))];
  const hasCopy = Boolean(
    (await run.store.get(overwritesKey(run.start))) ?? (await run.store.get(overwritesKey(commit))),
  );
  await mkdir(home, { recursive: true });
  if (hasCopy) await execa('cp', ['-a', root, copy]);
  let built: Map<string, boolean> | undefined;

  async function undo(was: Map<string, boolean>) {
    const touched = await stamp.changed(root, ['']);
    if (touched?.length === 0) return;
    // What cannot be read cannot be undone.
    if (!touched) await execa('chmod', ['-R', 'u+rwX', root], { reject: false });
    const now = await listing(root);
    const isAdded = (path: string) => path !== '.' && !was.has(path);
    for (const path of now.keys()) if (isAdded(path) && !isAdded(dirname(path))) await removeTree(join(root, path));
    const isRewritten = new Set(touched ?? now.keys());
    const isSpoilt = (path: string) => was.get(path) !== now.get(path) || (!was.get(path) && isRewritten.has(path));
    const spoilt = [...was.keys()].filter(
      (path) => isSpoilt(path) && !(was.has(dirname(path)) && isSpoilt(dirname(path))),
    );
    if (spoilt.length === 0) return;
    if (hasCopy) return copyFiles(copy, root, spoilt);
    await run.store.put(overwritesKey(commit), spoilt[0] as string);
    throw new BuildSpoilt();
  }

  return {
    /** Does the work, and then undoes what it did to the files, also if it failed. */
    async undoing<Result>(work: () => Promise<Result>): Promise<Result> {
      // A server in the same checkout makes files between two samples, and they are its own.
      if (!built || run.config.fitness.lighthouse?.start) built = await listing(root);
      await stamp.set();
      try {
        return await work();
      } finally {
        await undo(built);
      }
    },
    [Symbol.asyncDispose]: () => removeTree(home),
  };
}
