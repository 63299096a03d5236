import type { Services } from '../run.ts';
import { copyObjects } from './git.ts';
import { ownBranch } from './own-branch.ts';

export const createBranchActivities = ({ openRun }: Services) => ({
  /** Points the run's best ref, in pawl's mirror, at a commit. */
  async markBest(input: { run: string; commit: string }) {
    const { id, mirror } = await openRun(input.run);
    const ref = `refs/heads/pawl/${id}`;
    await mirror.point(ref, input.commit);
    return { mirror: mirror.dir, ref };
  },

  /** Creates `pawl/<id>` in the user's repository. It never moves a branch that is there. */
  async createBranch(input: { run: string; commit: string }): Promise<string> {
    const { id, mirror, repository, start } = await openRun(input.run);
    const name = `pawl/${id}` as const;
    const { git, refuse, readTip, move } = ownBranch(repository.root, name, `The branch ${name} was not created`);
    const existing = await readTip();
    if (existing === input.commit) return name;
    if (existing) throw refuse('there is one of that name. Rename or delete it, then approve again.');
    if (!(await git.ask(['cat-file', '-t', start]))) throw refuse(`the repository no longer has the commit ${start}.`);

    await mirror.ensure(input.commit);
    await copyObjects(mirror.git, git, [input.commit, `^${start}`]);
    await move(input.commit, undefined, id);
    return name;
  },
});
