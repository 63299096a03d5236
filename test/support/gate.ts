import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compareBehaviour } from '../../candidates/behaviour.ts';
import { ConfigFile } from '../../config/schema.ts';
import { createConfinement } from '../../platform/confinement/index.ts';
import { unlessMissing } from '../../platform/files.ts';
import { machineLocks } from '../../platform/locks.ts';
import type { Run } from '../../platform/runs/run.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { createSite } from '../../targets/site/index.ts';

/** The real gate on a run whose commits are folders, each named by its path. `keys` are those of `pawl.yaml`. */
export async function openGate(original: string, keys: object, secrets: string[] = []) {
  const home = await mkdtemp(join(tmpdir(), 'pawl-gate-'));
  const config = ConfigFile.parse(keys);
  const run = {
    config,
    start: original,
    store: folderStore(home),
    key: (...parts: string[]) => parts.join('/'),
    confinement: createConfinement({ config: config.confinement, hidden: [], secrets, tempRoot: home }),
    machine: machineLocks(home),
    build: async (dir: string) => ({ commit: dir, root: dir, dir, readable: [], async [Symbol.asyncDispose]() {} }),
    readFile: (dir: string, path: string) => unlessMissing(readFile(join(dir, path))),
  } as unknown as Run;
  return {
    run,
    check: (after: string, { signal = new AbortController().signal } = {}) =>
      compareBehaviour({ run, targets: [createSite()], signal }, after),
    [Symbol.asyncDispose]: () => rm(home, { recursive: true, force: true }),
  };
}
