import { existsSync } from 'node:fs';
import { PawlError } from '../../domain/reasons.ts';
import type { Services } from '../run.ts';
import { complaint, copyObjects, gitIn } from './git.ts';

export const createBranchActivities = ({ openRun }: Services) => ({
  /** Points the run's best ref, in pawl's mirror, at a commit. */
  async markBest(input: { run: string; commit: string }) {
    const { id, mirror } = await openRun(input.run);
    const ref = `refs/heads/pawl/${id}`;
    await mirror.ensure(input.commit);
    await mirror.git.text(['update-ref', ref, input.commit]);
    return { mirror: mirror.dir, ref };
  },

  /** Creates `pawl/<id>` in the user's repository. It never moves a branch that is there. */
  async createBranch(input: { run: string; commit: string }): Promise<string> {
    const { id, mirror, repository, start } = await openRun(input.run);
    const branch = `pawl/${id}`;
    const ref = `refs/heads/${branch}`;
    const refuse = (why: string) => new PawlError('refused', `The branch ${branch} was not created: ${why}`);
    if (!existsSync(repository.root)) throw refuse(`${repository.root} is gone.`);
    const git = gitIn(repository.root);
    const existing = await git.ask(['rev-parse', '--verify', ref]);
    if (existing === input.commit) return branch;
    if (existing) throw refuse('there is one of that name. Rename or delete it, then approve again.');
    if ((await git.ask(['symbolic-ref', 'HEAD'])) === ref) throw refuse('it is checked out. Switch to another.');
    if (!(await git.ask(['cat-file', '-t', start]))) throw refuse(`the repository no longer has the commit ${start}.`);

    await mirror.ensure(input.commit);
    await copyObjects(mirror.git, git, [input.commit, `^${start}`]);
    // The empty old value makes git refuse if the branch has appeared in the meantime.
    await git.text(['update-ref', '-m', `pawl: approved ${id}`, ref, input.commit, '']).catch((error) => {
      throw refuse(complaint(error));
    });
    return branch;
  },
});
