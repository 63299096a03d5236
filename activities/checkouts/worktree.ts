import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gitIn, WITHOUT_USER_CONFIG } from '../git/git.ts';
import type { Mirror } from '../git/mirror.ts';

/** A pattern for just this path. It is never a plain name: git takes an ignored file's name for a wish to add it. */
const asPattern = (path: string) => path.replace(/^[ -~]|[\\*?[ ]/g, '\\$&');

export type Worktree = Awaited<ReturnType<typeof createWorktree>>;

/**
 * A work tree of the mirror. Its index lies outside it, and pawl never lets git read the `.git` inside it, so
 * nothing that untrusted code writes there, such as a hook or a filter, runs with pawl's rights.
 */
export async function createWorktree(mirror: Mirror, home: string) {
  const root = join(home, 'tree');
  const index = join(home, 'index');
  await mkdir(root, { recursive: true });
  const git = gitIn(root, { ...WITHOUT_USER_CONFIG, GIT_DIR: mirror.dir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index });

  /** A repository for the agent's own use: it may look at a diff, or commit. */
  async function furnishGitDir(commit: string) {
    const gitDir = join(root, '.git');
    const format = commit.length === 64 ? '[extensions]\nobjectFormat = sha256\n' : '';
    const files = {
      HEAD: `ref: refs/heads/main\n`,
      'refs/heads/main': `${commit}\n`,
      shallow: `${commit}\n`,
      'objects/info/alternates': `${join(mirror.dir, 'objects')}\n`,
      config: `[core]\nrepositoryFormatVersion = ${format ? 1 : 0}\n[user]\nname = pawl\nemail = pawl@localhost\n${format}`,
    };
    await rm(gitDir, { recursive: true, force: true });
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(gitDir, name)), { recursive: true });
      await writeFile(join(gitDir, name), content);
    }
    await copyFile(index, join(gitDir, 'index'));
  }

  return {
    home,
    root,
    git,

    /** Makes it a clean checkout of `commit`, but for the `spared` paths. It writes only the files that differ. */
    async reset(commit: string, spared: string[] = []) {
      // A git that was killed leaves this, and nobody else works here.
      await rm(`${index}.lock`, { force: true });
      await git.text(['-c', 'checkout.workers=0', 'read-tree', '-u', '--reset', commit]);
      await git.text(['clean', '-ffdxq', ...spared.map((path) => `--exclude=/${asPattern(path)}`)]);
      await furnishGitDir(commit);
    },

    /** The tree of all that is here now, committed by the agent or not, without ignored files and `leftOut`. */
    async capture(leftOut: string[]) {
      const excluded = ['**/node_modules', ...leftOut.map(asPattern)].flatMap((glob) => [glob, `${glob}/**`]);
      await git.text(['add', '--all', '--', ...excluded.map((glob) => `:(exclude,glob)${glob}`)]);
      return git.text(['write-tree']);
    },

    /** What is here and not in the commit; a whole folder is one entry. */
    untracked: async () =>
      (await git.fields(['ls-files', '-z', '--others', '--directory'])).map((path) => path.replace(/\/$/, '')),
  };
}
