import { realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Notice } from '../../domain/events.ts';
import { PawlError } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import { within } from '../confinement/paths.ts';
import { unlessMissing } from '../files.ts';
import { complaint } from './failures.ts';
import { gitIn } from './git.ts';

/** The user's repository. Everything in this file only reads it. */
export interface Repository {
  /** The top of the work tree. */
  root: string;
  /** The project's folder below the root, with `/`; `.` unless this is a monorepo. */
  subdir: string;
  /** That folder, as a whole path. */
  project: string;
  head: string;
}

export async function findRepository(path: string): Promise<Repository> {
  const dir = await unlessMissing(realpath(`${path}/`));
  if (!dir) throw new PawlError('bad-input', `There is no folder ${path}.`);
  const git = gitIn(dir);
  const place = await git.text(['rev-parse', '--show-toplevel', '--show-prefix']).catch((error) => {
    throw new PawlError('bad-input', `${dir} is not in a git work tree that pawl can read: ${complaint(error)}`);
  });
  const [root = dir, prefix = ''] = place.split('\n');
  const head = await git.resolve('HEAD^{commit}');
  if (!head) throw new PawlError('bad-input', `${root} has no commit yet. pawl works on HEAD, so commit first.`);
  if (prefix && !(await git.resolve(`HEAD:${prefix}`)))
    throw new PawlError('bad-input', `HEAD holds nothing in ${dir}. pawl works on HEAD, so commit that folder first.`);
  return { root, subdir: prefix.slice(0, -1) || '.', project: dir, head };
}

/** Says so if the work tree differs from HEAD. The config is read from the work tree, so it does not count. */
export async function uncommittedWork(repository: Repository): Promise<Notice[]> {
  const status = ['status', '--porcelain', '--ignore-submodules', '--', '.', ':!pawl.yaml'];
  if (!(await gitIn(repository.project).ask(status))) return [];
  const message = `The work tree has uncommitted changes. pawl leaves them alone and measures HEAD (${shortCommit(repository.head)}).`;
  return [{ code: 'notice', message }];
}

/** A checkout of HEAD would have holes where submodules and LFS files are, unless `copy` fills them. */
export async function refuseHoles(repository: Repository, copy: string[]): Promise<void> {
  const git = gitIn(repository.project);
  const entries = (await git.fields(['ls-tree', '-r', '-z', repository.head])).map((entry) => ({
    submodule: entry.startsWith('160000'),
    path: entry.slice(entry.indexOf('\t') + 1),
  }));
  const holes = {
    'a submodule': entries.filter(({ submodule }) => submodule).map(({ path }) => path),
    'kept in Git LFS': await git.fields(['ls-files', '-z', ':(attr:filter=lfs)']),
  };
  for (const [what, paths] of Object.entries(holes)) {
    const hole = paths.find((path) => !copy.some((copied) => within(path, copied)));
    if (hole)
      throw new PawlError(
        'unsupported-repository',
        `${hole} is ${what}, so its content is not in HEAD. List it, or its folder, under \`copy\` in pawl.yaml, and pawl takes it from your work tree.`,
      );
  }
}

/** The commit that a person has named, its subject line, and where it left HEAD's line, if they share any history. */
export async function resolveRef({ root, head }: Repository, ref: string) {
  const git = gitIn(root);
  // In two steps, since a suffix would become a part of a search such as `:/fix`.
  const named = await git.resolve(ref);
  const commit = named?.match(/^\w+$/) && (await git.resolve(`${named}^{commit}`));
  if (!commit) throw new PawlError('bad-input', `${root} has no commit, branch or tag named "${ref}".`);
  return {
    commit,
    fork: await git.ask(['merge-base', head, commit]),
    summary: await git.text(['log', '-1', '--format=%s', commit, '--']),
  };
}

/** What a ref changes: since it left HEAD's line, or, if it never did, against HEAD itself. Past the limit, no patch. */
export async function patchOfRef(repository: Repository, ref: string, mostBytes: number) {
  const { commit, fork, summary } = await resolveRef(repository, ref);
  const from = fork && fork !== commit ? fork : repository.head;
  const diff = ['diff-tree', '-p', '--binary', '--full-index', from, commit, '--'];
  const patch = await gitIn(repository.root)
    .bytes(['-c', `core.bigFileThreshold=${mostBytes}`, ...diff], { maxBuffer: mostBytes })
    .catch((error) => (error.isMaxBuffer ? undefined : Promise.reject(error)));
  return { patch, summary };
}

/** A path from the top of the repository, as seen from the project's folder. */
export const inProject = (subdir: string, path: string) => posix.relative(`/${subdir}`, `/${path}`);
