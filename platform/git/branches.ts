import { join } from 'node:path';
import type { RepoLocation } from '../../domain/approval.ts';
import { claimScratch } from '../checkouts/scratch.ts';
import { recallContext, repositoryKey } from '../runs/context.ts';
import { noteAside } from '../runs/records.ts';
import type { Store } from '../store/store.ts';
import { mirrorPlaces, openMirror } from './mirror.ts';
import { findAgain } from './moved.ts';
import { ownBranch } from './own-branch.ts';
import { transplant } from './transplant.ts';

export interface BranchOrder extends RepoLocation {
  run: string;
  commit: string;
}

/**
 * Creates `pawl/<id>` in the user's repository. It never moves a branch that is there. The commits come from the store,
 * through a mirror of their own, so it does not matter what has become of the one that the run used.
 */
export async function createBranch(home: string, store: Store, { run: id, commit, ...location }: BranchOrder) {
  const { repository } = await recallContext(store, id);
  await using scratch = await claimScratch(home);
  const { prefix } = mirrorPlaces(home, repositoryKey(repository.root));
  const mirror = await openMirror(
    { dir: join(scratch.dir, 'mirror.git'), prefix, store, scratch: scratch.dir },
    commit,
  );
  await mirror.ensure(commit);
  const files = async () =>
    (await mirror.git.fields(['ls-tree', '-r', '-z', commit])).flatMap((entry) => / blob (\w+)/.exec(entry)?.[1] ?? []);
  const root = await findAgain(repository, location, files);

  const name = `pawl/${id}` as const;
  const { git, refuse, readTip, move } = ownBranch(root, name, `The branch ${name} was not created`);
  const existing = await readTip();
  if (existing === commit) return name;
  const { tip, remark } = await transplant(mirror.git, git, commit, repository.head);
  if (existing === tip) return name;
  if (existing) throw refuse('there is one of that name. Rename or delete it, then approve again.');

  const moved = root !== repository.root && `The branch goes to ${root}. The run began in ${repository.root}.`;
  const message = [moved, remark].filter(Boolean).join(' ');
  if (message) await noteAside(store, id, 'branch', { code: 'fallback', message });
  await move(tip, undefined, id);
  return name;
}
