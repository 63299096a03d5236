import { copyFile, link, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree, unlessMissing } from '../files.ts';
import { isPlainFile, listChanges, setEntries } from '../git/changes.ts';
import { type Git, gitIn, WITHOUT_USER_CONFIG } from '../git/git.ts';
import type { Mirror } from '../git/mirror.ts';
import { type GitView, writeGitDir } from '../git/view.ts';

/** A pattern for just this path. It is never a plain name: git takes an ignored file's name for a wish to add it. */
const asPattern = (path: string) => path.replace(/^[ -~]|[\\*?[ ]/g, '\\$&');

/** What a work tree is reset to. */
export interface Source {
  commit: string;
  view: GitView;
  /** Left out if the commit does not continue the view's history. It fills a folder with that history's objects. */
  fetchHistory?(dir: string): Promise<void>;
}

export type Worktree = Awaited<ReturnType<typeof createWorktree>>;

/**
 * Removes what `git clean` passes over: whatever is named `.git`, pipes and sockets. The same walk finds the files of
 * attributes, and it resolves to their names and contents.
 */
async function sweep(root: string, spared: Set<string>, folder = ''): Promise<string[]> {
  const below: Promise<string[]>[] = [];
  for (const entry of (await unlessMissing(readdir(join(root, folder), { withFileTypes: true }))) ?? []) {
    const { name } = entry;
    const path = folder + name;
    if (spared.has(path)) continue;
    if (name === '.git' || entry.isFIFO() || entry.isSocket()) below.push(removeTree(join(root, path)).then(() => []));
    else if (entry.isDirectory()) below.push(sweep(root, spared, `${path}/`));
    else if (name === '.gitattributes' && entry.isFile())
      below.push(readFile(join(root, path), 'latin1').then((text) => [path, text]));
  }
  return (await Promise.all(below)).flat();
}

async function haveSameBytes(one: Buffer, other: Buffer) {
  const haveSameSize = (await stat(one)).size === (await stat(other)).size;
  return haveSameSize && (await readFile(one)).equals(await readFile(other));
}

/**
 * A work tree of the mirror. pawl's git has its index and settings outside it, and never reads the `.git` inside it, so
 * nothing that untrusted code writes there, such as a hook or a filter, runs with pawl's rights.
 */
export async function createWorktree(mirror: Mirror, home: string) {
  const root = join(home, 'tree');
  const index = join(home, 'index');
  const settings = join(home, 'git');
  const history = join(home, 'history');
  const objects = join(mirror.dir, 'objects');
  await mkdir(root, { recursive: true });
  const git = gitIn(root, {
    ...WITHOUT_USER_CONFIG,
    GIT_DIR: settings,
    GIT_OBJECT_DIRECTORY: objects,
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: index,
  });
  /** What the last reset went by. `attributes` is the text of all of them. */
  let last: { view: GitView; attributes: string } | undefined;
  let heldHistory: string | undefined;

  /** A repository for the steps' own use: they may look at a diff, ask for a version, or commit. */
  async function furnishGitDir({ commit, view, fetchHistory }: Source) {
    const wanted = fetchHistory && view.history;
    if (wanted && heldHistory !== wanted.id) {
      await fetchHistory(history);
      heldHistory = wanted.id;
    }
    const shallow = wanted ? wanted.shallow : `${commit}\n`;
    await writeGitDir(join(root, '.git'), {
      view,
      commit,
      objects: wanted ? [objects, history] : [objects],
      files: { 'packed-refs': wanted?.tags ?? '', ...(shallow && { shallow }) },
    });
  }

  /**
   * git takes a file for changed if it would store it otherwise than the commit has it, as with one that had CRLF
   * before an attribute made it text. One that is still as it was checked out is no part of the change.
   */
  async function untouchedEntries(staging: Git, commit: string) {
    if (!last?.attributes && last?.view.core.autocrlf !== 'input') return [];
    const changes = await listChanges(staging, ['diff-index', '--cached', commit], 'latin1');
    const modified = changes.filter(({ before, after }) => isPlainFile(before) && before.mode === after.mode);
    if (modified.length === 0) return [];
    await using original = mirror.scratchFile();
    const input = Buffer.from(modified.map(({ path }) => `${path}\0`).join(''), 'latin1');
    await git.text(['checkout-index', `--prefix=${original.path}/`, '-z', '--stdin'], { input });
    const untouched = [];
    for (const { path, before } of modified) {
      const below = (dir: string) => Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, 'latin1')]);
      if (await haveSameBytes(below(root), below(original.path))) untouched.push({ ...before, path });
    }
    return untouched;
  }

  return {
    home,
    root,
    git,
    /** Where the `.git` inside it finds its objects. */
    readable: [objects, history],

    /** Makes it a clean checkout, but for the `spared` paths. It writes only the files that differ. */
    async reset(source: Source, spared: string[] = []) {
      const { commit, view } = source;
      // A git that was killed leaves this, and nobody else works here.
      await rm(`${index}.lock`, { force: true });
      if (last?.view !== view) await writeGitDir(settings, { view, commit, objects: [] });
      // First, so that no attributes that a step has left decide how a file is written.
      if (last) await git.text(['clean', '-ffdxq', ...spared.map((path) => `--exclude=/${asPattern(path)}`)]);
      const readTree = ['-c', 'checkout.workers=0', '-c', 'core.fileMode=true', 'read-tree', '-u', '--reset', commit];
      await git.text(readTree);
      const [committed] = await Promise.all([sweep(root, new Set(['.git', ...spared])), furnishGitDir(source)]);
      const attributes = [view.attributes.user, view.attributes.repository, ...committed].filter(Boolean).join('\0');
      // git wrote only the files whose content differs, although attributes decide how every file is written.
      if (last && last.attributes !== attributes) await rm(index).then(() => git.text(readTree));
      await copyFile(index, join(root, '.git', 'index'));
      last = { view, attributes };
    },

    /** The tree of all that is here now, committed by the agent or not, without ignored files and `leftOut`. */
    async capture(commit: string, leftOut: string[]) {
      // The index stays that of the commit, so the next reset writes anew all that was touched. A copy would have a
      // new time, and git would then miss what changed in the second of the checkout.
      await using staged = mirror.scratchFile();
      await link(index, staged.path);
      const staging = git.with({ GIT_INDEX_FILE: staged.path });
      const excluded = ['**/node_modules', ...leftOut.map(asPattern)].flatMap((glob) => [glob, `${glob}/**`]);
      await staging.text(['add', '--all', '--', ...excluded.map((glob) => `:(exclude,glob)${glob}`)]);
      const [tree, untouched] = await Promise.all([staging.text(['write-tree']), untouchedEntries(staging, commit)]);
      if (untouched.length === 0) return tree;
      await setEntries(staging, untouched);
      return await staging.text(['write-tree']);
    },

    tracked: () => git.fields(['ls-files', '-z']),

    /** What is here and not in the commit; a whole folder is one entry. */
    untracked: async () =>
      (await git.fields(['ls-files', '-z', '--others', '--directory'])).map((path) => path.replace(/\/$/, '')),
  };
}
