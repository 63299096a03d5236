import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { lock } from '../locks.ts';
import { folderStore } from '../store/folder.ts';
import type { Store } from '../store/store.ts';
import { copyObjects, gitIn, WITHOUT_USER_CONFIG } from './git.ts';
import type { Repository } from './repository.ts';

export type Mirror = Awaited<ReturnType<typeof openMirror>>;

/** The commit that a stored one is made on. A bundle names it in its first lines. */
export async function parentOf(store: Store, key: string): Promise<string | undefined> {
  for await (const start of (await store.open(key)) ?? [])
    return /^-([0-9a-f]+)/m.exec(start.toString('latin1', 0, 200).split('\n\n')[0])?.[1];
  return undefined;
}

/**
 * pawl's private copy of a repository. It is only a cache: each commit is also a bundle in the store, holding what it
 * adds to its parent. A starting commit is taken without its history.
 */
export async function openMirror(dir: string, store: Store, prefix: string, start: string) {
  const git = gitIn(dir, { ...WITHOUT_USER_CONFIG, GIT_DIR: dir });
  const exclusively = () => lock(`${dir}.lock`, 'exclusive');
  if (!existsSync(join(dir, 'objects'))) {
    using _lock = await exclusively();
    const format = start.length === 64 ? 'sha256' : 'sha1';
    await gitIn(dirname(dir), WITHOUT_USER_CONFIG).text([
      'init',
      '--bare',
      '--template=',
      `--object-format=${format}`,
      dir,
    ]);
  }

  const files = folderStore(dir);
  const refOf = (commit: string) => `refs/commits/${commit}`;
  const bundleOf = (commit: string) => `${prefix}/${commit}.bundle`;
  // These refs are never packed and never move, so they are plain files: starting git would cost more than the work.
  const has = (commit: string) => existsSync(join(dir, refOf(commit)));
  const remember = (commit: string) => files.put(refOf(commit), `${commit}\n`);
  const markRootless = (commit: string) => appendFile(join(dir, 'shallow'), `${commit}\n`);

  function scratchFile() {
    const path = join(dir, `scratch-${randomUUID()}`);
    return { path, [Symbol.asyncDispose]: () => rm(path, { force: true }) };
  }

  /** Puts a commit of the mirror's into the store, where every worker finds it. */
  async function share(commit: string, parent?: string) {
    await remember(commit);
    await using bundle = scratchFile();
    await git.text(['bundle', 'create', '--quiet', bundle.path, refOf(commit), ...(parent ? [`^${parent}`] : [])]);
    await store.put(bundleOf(commit), { file: bundle.path });
  }

  async function fetch(commit: string): Promise<void> {
    if (has(commit)) return;
    const source = await store.open(bundleOf(commit));
    if (!source)
      throw new PawlError('internal', `The store has no commit ${commit}. Do all workers use the same store?`);
    await using bundle = scratchFile();
    await writeFile(bundle.path, source);
    const parent = await parentOf(store, bundleOf(commit));
    if (parent) await fetch(parent);
    await git.text(['bundle', 'unbundle', bundle.path]);
    if (!parent) await markRootless(commit);
    await remember(commit);
  }

  return {
    dir,
    git,
    scratchFile,
    share,

    /** Makes sure that the mirror has these commits. */
    async ensure(...commits: string[]) {
      if (commits.every(has)) return;
      using _lock = await exclusively();
      for (const commit of commits) await fetch(commit);
    },

    async importHead({ root, head }: Repository) {
      using _lock = await exclusively();
      const stored = await store.open(bundleOf(head));
      if (stored) return void stored.destroy();
      await copyObjects(gitIn(root), git, [`--shallow ${head}`, head]);
      await markRootless(head);
      await share(head);
    },
  };
}
