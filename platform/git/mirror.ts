import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { removeTree, unlessMissing } from '../files.ts';
import { lock } from '../locks.ts';
import { folderStore } from '../store/folder.ts';
import type { Store } from '../store/store.ts';
import { copyObjects, createBare, gitIn, gitInBare } from './git.ts';
import type { Repository } from './repository.ts';

export type Mirror = Awaited<ReturnType<typeof openMirror>>;

/** Enough for a bundle's signature, its object format and the id of its first prerequisite. */
const HEADER_BYTES = 200;

/** The commit that a stored one is made on, which its bundle names in its first lines. Undefined if there is no bundle. */
export async function readHeader(store: Store, key: string): Promise<{ parent?: string } | undefined> {
  const bundle = await store.open(key);
  if (!bundle) return undefined;
  let start = '';
  for await (const chunk of bundle) {
    start += chunk.toString('latin1', 0, HEADER_BYTES);
    if (start.length >= HEADER_BYTES) break;
  }
  return { parent: /^-([0-9a-f]+)/m.exec(start.split('\n\n')[0] ?? '')?.[1] };
}

/** Where a repository's mirror is, and the store's folder for its bundles. */
export const mirrorPlaces = (home: string, name: string) => ({
  dir: join(home, 'mirrors', `${name}.git`),
  prefix: `repositories/${name}/commits`,
});

export const lockMirror = (dir: string) => lock(`${dir}.lock`, 'exclusive');

interface Place extends ReturnType<typeof mirrorPlaces> {
  store: Store;
  /** The worker's folder for temporary files, which is swept if it is killed. */
  scratch: string;
}

/**
 * pawl's private copy of a repository. It is only a cache: each commit is also a bundle in the store, holding what it
 * adds to its parent. A starting commit is taken without its history.
 */
export async function openMirror({ dir, store, prefix, scratch }: Place, start: string) {
  if (!existsSync(dir)) {
    using _lock = await lockMirror(dir);
    await createBare(dir, start);
  }
  const git = gitInBare(dir);
  const refOf = (commit: string) => `refs/commits/${commit}`;
  const bundleOf = (commit: string) => `${prefix}/${commit}.bundle`;
  // Refs are never packed here, so they are plain files. Starting git would cost more than the work, and a git that
  // is killed leaves a lock that blocks its ref for good.
  const writeRef = (ref: string, commit: string) => folderStore(dir).put(ref, `${commit}\n`);
  const has = (commit: string) => existsSync(join(dir, refOf(commit)));
  const remember = (commit: string) => writeRef(refOf(commit), commit);
  const markRootless = (commit: string) => appendFile(join(dir, 'shallow'), `${commit}\n`);

  /** A free path, for a file or a folder. */
  function scratchFile() {
    const path = join(scratch, `file-${randomUUID()}`);
    return { path, [Symbol.asyncDispose]: () => removeTree(path) };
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
    const parent = (await readHeader(folderStore(scratch), basename(bundle.path)))?.parent;
    if (parent) await fetch(parent);
    await git.text(['bundle', 'unbundle', bundle.path]);
    if (!parent) await markRootless(commit);
    await remember(commit);
  }

  /** Makes sure that the mirror has these commits. */
  async function ensure(...commits: string[]) {
    if (commits.every(has)) return;
    using _lock = await lockMirror(dir);
    for (const commit of commits) await fetch(commit);
  }

  /** Whether another worker could fetch it. This mirror cannot tell: `gc` may have run elsewhere, or been cut short. */
  async function isStored(commit: string): Promise<boolean> {
    const header = await readHeader(store, bundleOf(commit));
    return header?.parent ? isStored(header.parent) : header !== undefined;
  }

  return {
    dir,
    git,
    scratchFile,
    share,
    ensure,

    /** Whether it was taken without its parents. */
    isRootless: async (commit: string) =>
      (await unlessMissing(readFile(join(dir, 'shallow'), 'utf8')))?.includes(commit) ?? false,

    async point(ref: string, commit: string) {
      await ensure(commit);
      await writeRef(ref, commit);
    },

    async importHead({ root, head }: Repository) {
      using _lock = await lockMirror(dir);
      if (await isStored(head)) return;
      await copyObjects(gitIn(root), git, [`--shallow ${head}`, head]);
      await markRootless(head);
      await share(head);
    },
  };
}
