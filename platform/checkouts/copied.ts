// The paths of `copy` reach other workers through the store. They often hold secrets, so they lie outside `runs/`,
// which is all that the inbox serves, and only until their run has a result.

import { realpath, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { within } from '../confinement/paths.ts';
import type { Checkout } from '../confinement/types.ts';
import { assertRoom } from '../disk.ts';
import { removeTree, unlessMissing } from '../files.ts';
import type { RunContext } from '../runs/context.ts';
import type { Run } from '../runs/run.ts';
import { getJson, putJson, type Store } from '../store/store.ts';
import { filesHolding, findSecrets } from './copied-secrets.ts';

export const COPIED = 'copied';

interface Contents {
  folders: string[];
  secrets: string[];
  /** A run that an earlier release began has them among its `secrets`. */
  settings?: string[];
}

export type Copied = Awaited<ReturnType<typeof openCopied>>;

const contentsKey = (run: string) => `${COPIED}/${run}/contents.json`;
const archiveKey = (run: string, index: number) => `${COPIED}/${run}/${index}.tar`;

/** None of the user's `TAR_OPTIONS`, and none of the `._` files that macOS would add. */
const tar = execa({ extendEnv: false, env: { PATH: process.env.PATH, COPYFILE_DISABLE: '1' } });

/** Puts the paths of `copy` into the store, as they are in the user's work tree now. */
export async function shareCopied({ id, config, repository, store, mirror, scratch }: Run) {
  const { project } = repository;
  if (config.copy.length === 0) return;
  const folders: string[] = [];
  for (const [index, path] of config.copy.entries()) {
    const found = await unlessMissing(stat(join(project, path)));
    // Only a build misses it, and not every run builds.
    if (!found) continue;
    if (found.isDirectory()) folders.push(path);
    await using archive = mirror.scratchFile();
    await tar('tar', ['-c', '-h', '--exclude=.git', '-f', archive.path, '-C', project, `./${path}`]).catch(
      async (error) => {
        await assertRoom(scratch);
        if (error.isTerminated) throw error;
        throw new PawlError(
          'bad-config',
          `copy: ${join(project, path)} cannot be read: ${error.stderr || error.message}`,
        );
      },
    );
    await store.put(archiveKey(id, index), { file: archive.path });
  }
  const { credentials, settings } = await findSecrets({ config, repository });
  const contents: Contents = { folders, secrets: credentials, settings };
  await putJson(store, contentsKey(id), contents);
}

const realFolderOf = async (path: string): Promise<string> =>
  (await unlessMissing(realpath(dirname(path)))) ?? realFolderOf(dirname(path));

/** `setup` may have left a link on the way to a path, and pawl, which is not confined, must not follow it outside. */
export async function removeInside(root: string, path: string) {
  if (!within(await realFolderOf(path), await realpath(root)))
    throw new PawlError('check-failed', `A link on the way to ${relative(root, path)} leads out of the checkout.`);
  await removeTree(path);
}

export const forgetCopied = (store: Store, run: string) => store.remove(`${COPIED}/${run}`);

export async function openCopied(store: Store, { id, config, repository }: RunContext) {
  const { project } = repository;
  const stored = () => (config.copy.length > 0 ? getJson<Contents>(store, contentsKey(id)) : undefined);
  const contents = await stored();
  // A run that builds nothing, such as `publish`, has none in the store, and is on the repository's host.
  const { credentials, settings } = contents
    ? { credentials: contents.secrets, settings: contents.settings }
    : await findSecrets({ config, repository });
  return {
    secrets: credentials,
    settings,
    folders: async () => (await stored())?.folders ?? [],

    /** The files below a folder into which `setup`, which gets the copied folders, has put one of their credentials. */
    leakedInto: async (dir: string, isForeign?: boolean) =>
      (await stored())?.folders.length ? filesHolding(credentials, dir, isForeign) : [],

    /** Brings these paths of `copy` into a checkout. */
    async bring(paths: string[], checkout: Checkout) {
      for (const path of paths) {
        await removeInside(checkout.root, join(checkout.dir, path));
        const input = await store.open(archiveKey(id, config.copy.indexOf(path)));
        if (!input) throw new PawlError('bad-config', `copy: ${join(project, path)} was not there when the run began.`);
        await tar('tar', ['-x', '-m', '--no-same-owner', '-f', '-', '-C', checkout.dir], { input });
      }
    },
  };
}
