import { rm, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../files.ts';
import { complaint } from './failures.ts';
import { gitIn, settingsAsVariables } from './git.ts';

/** git holds the lock of a ref for milliseconds. An older one was left by a git that was killed. */
const STALE_LOCK_MS = 5000;

/** A `pawl/*` branch in the user's repository, the one thing that pawl writes there. `failure` heads each refusal. */
export function ownBranch(root: string, name: `pawl/${string}`, failure: string) {
  const refuse = (why: string) => new PawlError('refused', `${failure}: ${why}`);
  const ref = `refs/heads/${name}`;
  // By default git syncs neither refs nor loose objects, and a power cut would lose a step that counts as done.
  const git = gitIn(root, settingsAsVariables({ 'core.fsync': 'loose-object,reference' }));
  const readTip = () => git.resolve(ref);

  async function clearStaleLock() {
    const lock = resolve(root, await git.text(['rev-parse', '--git-path', `${ref}.lock`]));
    const found = await unlessMissing(stat(lock));
    if (found && Date.now() - found.mtimeMs > STALE_LOCK_MS) await rm(lock, { force: true });
  }

  return {
    git,
    refuse,
    readTip,

    /** Moves it to `commit`, if it is still at `from`; without `from`, if there is still no such branch. */
    async move(commit: string, from: string | undefined, approved: string) {
      // Moving a branch that is checked out would make its work tree look changed.
      const worktrees = await git.text(['worktree', 'list', '--porcelain']);
      if (worktrees.split('\n').includes(`branch ${ref}`)) throw refuse('it is checked out. Switch to another branch.');
      await clearStaleLock();
      await git
        .text(['update-ref', '--no-deref', '-m', `pawl: approved ${approved}`, ref, commit, from ?? ''])
        .catch(async (error) => {
          // A person, or the git of a worker that has died, may just have moved it. The next attempt starts from there.
          throw (await readTip()) === from ? refuse(complaint(error)) : error;
        });
    },
  };
}
