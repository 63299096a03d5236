import { join } from 'node:path';
import { removeTree } from '../files.ts';
import { listChanges, setEntries } from '../git/changes.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../git/git.ts';
import type { Mirror } from '../git/mirror.ts';
import { removeInside } from './copied.ts';
import type { Slot } from './pool.ts';

/**
 * Takes files out of a clean checkout. git's objects would still give them away, so it gets a repository of its own,
 * with one commit of what is left, and a step in it must not be let read the mirror's.
 */
export async function hideFiles(slot: Slot, isHidden: (path: string) => boolean): Promise<void> {
  const tracked = await slot.tracked();
  for (const path of tracked.filter(isHidden)) await removeInside(slot.root, join(slot.root, path));
  await removeTree(join(slot.root, '.git'));
  const git = gitIn(slot.root, WITHOUT_USER_CONFIG);
  await git.text(['init', '--quiet', '--template=']);
  const input = tracked.flatMap((path) => (isHidden(path) ? [] : `${path}\0`)).join('');
  await git.text(['update-index', '--add', '--remove', '-z', '--stdin'], { input });
  await git.text(['commit', '--quiet', '--allow-empty', '--message=Start']);
}

/** The tree with the hidden files that it lacks, as the commit has them. */
export async function restoreFiles(mirror: Mirror, commit: string, tree: string, isHidden: (path: string) => boolean) {
  const changes = await listChanges(mirror.git, ['diff-tree', '--diff-filter=D', commit, tree], 'latin1');
  const lacking = changes.filter(({ path }) => isHidden(Buffer.from(path, 'latin1').toString()));
  await using index = mirror.scratchFile();
  const staging = mirror.git.with({ GIT_INDEX_FILE: index.path });
  await staging.text(['read-tree', tree]);
  await setEntries(
    staging,
    lacking.map(({ path, before }) => ({ ...before, path })),
  );
  return await staging.text(['write-tree']);
}
